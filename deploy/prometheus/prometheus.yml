global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: storyline-node
    static_configs: # by name, so that a stopped node is down and not forgotten
      - targets: ["node-1:8642", "node-2:8642"]
  - job_name: storyline-extractor
    dns_sd_configs: # Compose gives an address for each replica
      - names: [extractor]
        type: A
        port: 8642
