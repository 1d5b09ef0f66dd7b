# docs/monitoring.md says what to do about each alert. alerts.test.yml tests them.
groups:
  - name: newsieve-stream
    rules:
      # During a rebalance two workers may report the same partition.
      - record: newsieve:consumer_lag:sum
        expr: sum(max by (topic, partition) (newsieve_consumer_lag))

      - alert: NoWorkerReady
        expr: absent(newsieve_ready == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No worker is ready. Items wait in Kafka.

      - alert: NoProgress
        expr: |
          newsieve:consumer_lag:sum > 0
          unless sum(rate(newsieve_items_total[2m])) > 0
          unless sum(rate(newsieve_passed_over_total[2m])) > 0
          unless sum(rate(newsieve_deletions_total[2m])) > 0
        for: 3m
        labels: { severity: critical }
        annotations:
          summary: Items are waiting, and none is being judged.

      - alert: LagGrowing
        expr: newsieve:consumer_lag:sum > 1000 and deriv(newsieve:consumer_lag:sum[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Items come in faster than the workers judge them.

      - alert: DeadLetters
        expr: sum by (reason) (increase(newsieve_dead_letters_total[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: "Messages went to the dead-letter topic: {{ $labels.reason }}."

      - alert: BundlesDiffer
        expr: count(count by (version) (newsieve_bundle_info)) > 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The workers do not all run the same bundle.

  - name: newsieve-verdicts
    interval: 1m
    rules:
      # The share of the last hour against that of the day before it, given enough items in both.
      - record: newsieve:flag_rate:change
        expr: |
          (
            sum(increase(newsieve_items_total{label=~"satire|suspect|debunked"}[1h]))
            / (sum(increase(newsieve_items_total[1h])) > 1000)
          ) / (
            sum(increase(newsieve_items_total{label=~"satire|suspect|debunked"}[1d] offset 1h))
            / (sum(increase(newsieve_items_total[1d] offset 1h)) > 1000)
          )

      - alert: FlagRateDrifting
        expr: newsieve:flag_rate:change > 2 or newsieve:flag_rate:change < 0.5
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The share of flagged items has doubled or halved since the day before.

  - name: newsieve-feeds
    rules:
      - alert: FeedFailing
        expr: time() - newsieve_feed_last_success_timestamp_seconds > 3600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.feed }} has not answered for an hour."

      - alert: FeedSilent
        expr: time() - newsieve_feed_last_entry_timestamp_seconds > 24 * 3600
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.feed }} has had no new entry for a day."

  - name: newsieve-topics
    rules:
      # A topic's words change as it is learned, so they must not be part of the alert's identity.
      - alert: FlaggedTopicRising
        expr: |
          max by (topic) (newsieve_topic_rising) == 1
          and max by (topic) (newsieve_topic_flagged_share) > 0.25
        for: 2m
        labels: { severity: info }
        annotations:
          summary: "Topic {{ $labels.topic }} is rising, and over a quarter of it is flagged."

      - alert: TopicLearnerStalled
        expr: |
          sum(increase(newsieve_items_total[15m])) > 1000
          unless sum(increase(newsieve_topic_items_total[15m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Verdicts flow, but the topic learner takes none in.
