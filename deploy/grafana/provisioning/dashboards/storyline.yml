apiVersion: 1
providers:
  - name: Storyline
    type: file
    options:
      path: /etc/grafana/dashboards
