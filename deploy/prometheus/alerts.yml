# No rule names a job, so they work however the processes are discovered.
groups:
  - name: storyline
    rules:
      - alert: StorylineNoNodeReady
        expr: absent(storyline_serve_ready == 1)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No node takes requests."
          runbook: docs/reference/alerts.md#storylinenonodeready

      - alert: StorylineNoExtractor
        expr: absent(storyline_node_memory_bytes{role="extract"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No extractor runs, so new posts wait on Kafka."
          runbook: docs/reference/alerts.md#storylinenoextractor

      - alert: StorylineInstanceDown
        expr: up == 0 and on (job, instance) last_over_time(storyline_node_kafka_up[1d])
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} can't be scraped."
          runbook: docs/reference/alerts.md#storylineinstancedown

      - alert: StorylineNodeNotReady
        expr: storyline_serve_ready == 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has not caught up in 30 minutes."
          runbook: docs/reference/alerts.md#storylinenodenotready

      - alert: StorylineKafkaUnreachable
        expr: storyline_node_kafka_up == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gets no answer from Kafka."
          runbook: docs/reference/alerts.md#storylinekafkaunreachable

      - alert: StorylineCountingStalled
        expr: |
          storyline_node_lag_messages > 0
          unless ignoring (topic) increase(storyline_count_batch_seconds_count[5m]) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} counts nothing, though messages wait on {{ $labels.topic }}."
          runbook: docs/reference/alerts.md#storylinecountingstalled

      - alert: StorylineLagGrowing
        expr: storyline_node_lag_messages > 100 and deriv(storyline_node_lag_messages[15m]) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} falls ever further behind on {{ $labels.topic }}."
          runbook: docs/reference/alerts.md#storylinelaggrowing

      - alert: StorylineSnapshotStale
        expr: time() - storyline_serve_current_timestamp_seconds > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} answers without posts that it counted over 10 minutes ago."
          runbook: docs/reference/alerts.md#storylinesnapshotstale

      - alert: StorylineManyRejections
        expr: |
          sum(rate(storyline_extract_rejections_total[10m]))
          > 0.05 * sum(rate(storyline_extract_records_total[10m]))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "Over 5% of input records are rejected."
          runbook: docs/reference/alerts.md#storylinemanyrejections

      - alert: StorylineSlowRequests
        expr: |
          histogram_quantile(
            0.95, sum without (interface) (rate(storyline_serve_request_seconds_bucket[5m]))
          ) > 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} takes over a second on more than 5% of requests."
          runbook: docs/reference/alerts.md#storylineslowrequests

      - alert: StorylineRoleRestarting
        expr: increase(storyline_node_restarts_total[30m]) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.role }} role keeps dying on {{ $labels.instance }}."
          runbook: docs/reference/alerts.md#storylinerolerestarting

      - alert: StorylineDiskLow
        expr: storyline_node_disk_free_bytes / storyline_node_disk_size_bytes < 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has under a quarter of its disk free."
          runbook: docs/reference/alerts.md#storylinedisklow

      - alert: StorylineDiskFilling
        expr: predict_linear(storyline_node_disk_free_bytes[1h], 6 * 3600) < 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} will fill its disk within 6 hours at this rate."
          runbook: docs/reference/alerts.md#storylinediskfilling
