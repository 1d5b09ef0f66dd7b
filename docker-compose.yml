# The whole stack on one host: docker compose up -d --scale worker=4
# docker-compose.gpu.yml adds a GPU. docs/deployment.md has the rest.

x-environment: &environment
  NEWSIEVE_BROKER: kafka:19092
  NEWSIEVE_PARTITIONS: ${NEWSIEVE_PARTITIONS:-12}
  NEWSIEVE_TRITON: triton:8001
  NEWSIEVE_BUNDLE: ${NEWSIEVE_BUNDLE:-compact}
  # Reachable from the other containers; none of these ports is published.
  NEWSIEVE_METRICS_HOST: 0.0.0.0

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: { driver: local }

x-newsieve: &newsieve
  <<: *confined
  build: { context: ., dockerfile: ops/docker/newsieve.Dockerfile }
  user: "10001"
  init: true
  environment: *environment
  volumes: &model-volumes
    - ${NEWSIEVE_BUNDLES:-./src/newsieve/bundles}:/bundles:ro
    - cache:/home/newsieve/.cache
  depends_on:
    create-topics: { condition: service_completed_successfully }
    triton: { condition: service_healthy }

x-often: &often
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 1m

services:
  kafka:
    <<: *confined
    image: apache/kafka:4.1.1
    user: appuser
    environment:
      CLUSTER_ID: bmV3c2lldmUtbG9jYWwtMQ
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: CONTAINERS://:19092,HOST://:9092,CONTROLLER://localhost:9093
      KAFKA_ADVERTISED_LISTENERS: CONTAINERS://kafka:19092,HOST://127.0.0.1:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: CONTAINERS:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: CONTAINERS
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_LOG_DIRS: /var/lib/kafka/data
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *often
      test: /opt/kafka/bin/kafka-cluster.sh cluster-id --bootstrap-server kafka:19092

  create-topics:
    <<: *newsieve
    # Every command creates the topics that are missing, and this one then ends.
    command: [dead-letters, list]
    restart: on-failure
    volumes: []
    depends_on:
      kafka: { condition: service_healthy }

  triton:
    <<: *confined
    build: { context: ., dockerfile: ops/docker/triton.Dockerfile }
    user: "10001"
    environment:
      NEWSIEVE_BUNDLE: ${NEWSIEVE_BUNDLE:-compact}
    # Tensors reach the Python back end through shared memory, of which Docker gives 64 MB.
    shm_size: 2gb
    ports: ["127.0.0.1:8001:8001"]
    volumes: *model-volumes
    healthcheck:
      <<: *often
      test: curl --fail --silent http://127.0.0.1:8000/v2/health/ready
      # The first start on `full` downloads its weights and compiles the GPU kernels.
      start_period: 15m

  worker:
    <<: *newsieve
    command: [worker]
    stop_grace_period: 35s
    healthcheck:
      <<: *often
      test: curl --fail --silent http://127.0.0.1:9464/ready

  # Exactly one: it alone writes the topic snapshots.
  learner:
    <<: *newsieve
    command: [topics, learn, --metrics-port, "9465"]
    healthcheck:
      <<: *often
      test: curl --fail --silent http://127.0.0.1:9465/metrics

  review:
    <<: *newsieve
    command: [review, --host, 0.0.0.0]
    environment:
      <<: *environment
      NEWSIEVE_REVIEW_TOKEN: ${NEWSIEVE_REVIEW_TOKEN:-}
    ports: ["127.0.0.1:8750:8750"]
    healthcheck:
      <<: *often
      test: curl --fail --silent http://127.0.0.1:8750/healthz

  # Only with --profile feeds, and a feeds.opml beside this file.
  ingest:
    <<: *newsieve
    profiles: [feeds]
    command: [ingest, /feeds.opml]
    volumes:
      - { type: bind, source: ./feeds.opml, target: /feeds.opml, read_only: true }
      - ingest:/home/newsieve/.local/state
    healthcheck:
      <<: *often
      test: curl --fail --silent http://127.0.0.1:9109/metrics

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    user: nobody
    command: [--config.file=/etc/newsieve/compose.yml, --storage.tsdb.path=/prometheus]
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./ops/prometheus:/etc/newsieve:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *often
      test: wget --quiet --spider http://127.0.0.1:9090/-/ready

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    user: "472"
    environment:
      # Anyone on this host may look. There is no account, and so no default password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/provisioning/dashboards/newsieve.json
      # Each of these would call out to Grafana's own servers.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./ops/grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./ops/grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: { condition: service_healthy }
    healthcheck:
      <<: *often
      test: wget --quiet --spider http://127.0.0.1:3000/api/health

volumes:
  cache:
  grafana:
  ingest:
  kafka:
  prometheus:
