apiVersion: 1
providers:
  - name: newsieve
    type: file
    options: { path: /etc/grafana/provisioning/dashboards }
