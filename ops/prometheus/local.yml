# For `make up`, where every process is on this machine.
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: newsieve-worker
    static_configs: [{ targets: ["127.0.0.1:9464"] }]
  - job_name: newsieve-learner
    static_configs: [{ targets: ["127.0.0.1:9465"] }]
  - job_name: newsieve-ingest
    static_configs: [{ targets: ["127.0.0.1:9109"] }]
  - job_name: triton
    static_configs: [{ targets: ["127.0.0.1:8002"] }]
