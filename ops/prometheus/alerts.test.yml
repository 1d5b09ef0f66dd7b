# promtool test rules ops/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: a healthy stream raises nothing
    interval: 1m
    input_series:
      - { series: 'newsieve_ready{instance="a"}', values: 1x240 }
      - { series: 'newsieve_ready{instance="b"}', values: 0x240 }
      - { series: 'newsieve_bundle_info{instance="a",version="v1"}', values: 1x240 }
      - { series: 'newsieve_bundle_info{instance="b",version="v1"}', values: 1x240 }
      - { series: 'newsieve_consumer_lag{topic="news",partition="0"}', values: 90000-300x240 }
      - { series: 'newsieve_items_total{label="unflagged"}', values: 0+970x240 }
      - { series: 'newsieve_items_total{label="satire"}', values: 0+30x240 }
      - { series: 'newsieve_dead_letters_total{reason="unreadable"}', values: 7x240 }
      - { series: 'newsieve_feed_last_success_timestamp_seconds{feed="f"}', values: 0+60x240 }
      - { series: 'newsieve_feed_last_entry_timestamp_seconds{feed="f"}', values: 0x240 }
      - { series: newsieve_topic_items_total, values: 0+1000x240 }
      - { series: 'newsieve_topic_rising{topic="t1"}', values: 1x240 }
      - { series: 'newsieve_topic_flagged_share{topic="t1"}', values: 0.03x240 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[4h])', eval_time: 4h, exp_samples: [] }

  - name: workers that are gone, or wait for Triton, are noticed
    interval: 1m
    input_series:
      - { series: newsieve_ready, values: 1 1 0 0 0 0 1 1 stale }
    alert_rule_test:
      - { alertname: NoWorkerReady, eval_time: 3m }
      - alertname: NoWorkerReady
        eval_time: 5m
        exp_alerts: &no_worker
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No worker is ready. Items wait in Kafka. }
      - { alertname: NoWorkerReady, eval_time: 7m }
      - { alertname: NoWorkerReady, eval_time: 11m, exp_alerts: *no_worker }

  - name: standing still is a fault only while items wait
    interval: 1m
    input_series:
      - { series: 'newsieve_consumer_lag{topic="news",partition="0"}', values: 0x10 40x20 }
      - { series: 'newsieve_items_total{label="unflagged"}', values: 500x30 }
      - { series: newsieve_passed_over_total, values: 0x20 0+50x10 }
    alert_rule_test:
      - { alertname: NoProgress, eval_time: 10m }
      - alertname: NoProgress
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: "Items are waiting, and none is being judged." }
      - { alertname: NoProgress, eval_time: 25m }

  - name: lag must keep growing, and a partition counts once
    interval: 1m
    input_series:
      - { series: 'newsieve_consumer_lag{topic="news",partition="0",instance="a"}', values: 0+500x20 }
      - { series: 'newsieve_consumer_lag{topic="news",partition="0",instance="b"}', values: 0+500x20 }
    promql_expr_test:
      - expr: newsieve:consumer_lag:sum
        eval_time: 2m
        exp_samples: [{ labels: "newsieve:consumer_lag:sum", value: 1000 }]
    alert_rule_test:
      - { alertname: LagGrowing, eval_time: 8m }
      - alertname: LagGrowing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: Items come in faster than the workers judge them. }

  - name: one dead letter is enough
    interval: 1m
    input_series:
      - { series: 'newsieve_dead_letters_total{reason="too_large"}', values: 0x5 1x30 }
    alert_rule_test:
      - alertname: DeadLetters
        eval_time: 7m
        exp_alerts:
          - exp_labels: { severity: warning, reason: too_large }
            exp_annotations: { summary: "Messages went to the dead-letter topic: too_large." }
      - { alertname: DeadLetters, eval_time: 30m }

  - name: a change of bundle that was left half done
    interval: 1m
    input_series:
      - { series: 'newsieve_bundle_info{version="v1"}', values: 1x20 }
      - { series: 'newsieve_bundle_info{version="v2"}', values: 1x20 }
    alert_rule_test:
      - { alertname: BundlesDiffer, eval_time: 5m }
      - alertname: BundlesDiffer
        eval_time: 16m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: The workers do not all run the same bundle. }

  - name: the flag rate goes from 3% to 12%
    interval: 1m
    input_series:
      - { series: 'newsieve_items_total{label="unflagged"}', values: 0+97x300 }
      - { series: 'newsieve_items_total{label="suspect"}', values: 0+3x180 553+13x119 }
    alert_rule_test:
      - { alertname: FlagRateDrifting, eval_time: 3h }
      - alertname: FlagRateDrifting
        eval_time: 4h
        exp_alerts: &drift
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The share of flagged items has doubled or halved since the day before.

  - name: nothing is flagged any more
    interval: 1m
    input_series:
      - { series: 'newsieve_items_total{label="unflagged"}', values: 0+97x300 }
      - { series: 'newsieve_items_total{label="satire"}', values: 0+3x180 540x119 }
    alert_rule_test:
      - { alertname: FlagRateDrifting, eval_time: 4h15m, exp_alerts: *drift }

  - name: a trickle of items is too few to show a drift
    interval: 1m
    input_series:
      - { series: 'newsieve_items_total{label="unflagged"}', values: 0+9x300 }
      - { series: 'newsieve_items_total{label="satire"}', values: 0x180 0+3x119 }
    alert_rule_test:
      - { alertname: FlagRateDrifting, eval_time: 4h }

  - name: one feed fails, and another answers with nothing new
    interval: 1m
    input_series:
      - { series: 'newsieve_feed_last_success_timestamp_seconds{feed="dead"}', values: 0x70 }
      - { series: 'newsieve_feed_last_success_timestamp_seconds{feed="quiet"}', values: 0+60x70 }
      - { series: 'newsieve_feed_last_entry_timestamp_seconds{feed="quiet"}', values: -84000x70 }
    alert_rule_test:
      - { alertname: FeedFailing, eval_time: 30m }
      - { alertname: FeedSilent, eval_time: 30m }
      - alertname: FeedFailing
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: warning, feed: dead }
            exp_annotations: { summary: dead has not answered for an hour. }
      - alertname: FeedSilent
        eval_time: 65m
        exp_alerts:
          - exp_labels: { severity: warning, feed: quiet }
            exp_annotations: { summary: quiet has had no new entry for a day. }

  - name: a flagged topic rises while its words change
    interval: 1m
    input_series:
      - { series: 'newsieve_topic_rising{topic="t7",words="moon cheese"}', values: 1 1 stale }
      - { series: 'newsieve_topic_rising{topic="t7",words="cheese moon"}', values: _ _ 1 1 }
      - { series: 'newsieve_topic_flagged_share{topic="t7"}', values: 0.6x3 }
    alert_rule_test:
      - alertname: FlaggedTopicRising
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: info, topic: t7 }
            exp_annotations: { summary: "Topic t7 is rising, and over a quarter of it is flagged." }

  - name: the learner stops while verdicts flow
    interval: 1m
    input_series:
      - { series: 'newsieve_items_total{label="unflagged"}', values: 0+500x60 }
      - { series: newsieve_topic_items_total, values: 0+500x20 stale }
    alert_rule_test:
      - { alertname: TopicLearnerStalled, eval_time: 20m }
      - alertname: TopicLearnerStalled
        eval_time: 55m
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations: { summary: "Verdicts flow, but the topic learner takes none in." }
