# For docker-compose.yml. Docker's DNS gives one address for each worker, however many there are.
global:
  scrape_interval: 5s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: newsieve-worker
    dns_sd_configs: [{ names: [worker], type: A, port: 9464, refresh_interval: 10s }]
  - job_name: newsieve-learner
    static_configs: [{ targets: ["learner:9465"] }]
  - job_name: newsieve-ingest
    static_configs: [{ targets: ["ingest:9109"] }]
  - job_name: triton
    static_configs: [{ targets: ["triton:8002"] }]
