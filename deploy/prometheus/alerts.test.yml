# promtool test rules deploy/prometheus/alerts.test.yml
rule_files: [alerts.yml]
evaluation_interval: 1m

tests:
  - name: One ready node is enough; none is not.
    interval: 1m
    input_series:
      - series: storyline_serve_ready{instance="a"}
        values: 1x10 0x10
      - series: storyline_serve_ready{instance="b"}
        values: 0x20
    alert_rule_test:
      - {alertname: StorylineNoNodeReady, eval_time: 12m, exp_alerts: []}
      - alertname: StorylineNoNodeReady
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No node takes requests.
              runbook: docs/reference/alerts.md#storylinenonodeready

  - name: A node's other roles don't stand in for an extractor.
    interval: 1m
    input_series:
      - series: storyline_node_memory_bytes{instance="x", role="extract"}
        values: 1x10 stale
      - series: storyline_node_memory_bytes{instance="a", role="count"}
        values: 1x20
    alert_rule_test:
      - {alertname: StorylineNoExtractor, eval_time: 15m, exp_alerts: []}
      - alertname: StorylineNoExtractor
        eval_time: 17m
        exp_alerts:
          - exp_labels: {severity: critical, role: extract}
            exp_annotations:
              summary: No extractor runs, so new posts wait on Kafka.
              runbook: docs/reference/alerts.md#storylinenoextractor

  - name: It goes on firing for hours, and not for other programs.
    interval: 1m
    input_series:
      - series: up{job="pods", instance="a"}
        values: 1x10 0x300
      - series: storyline_node_kafka_up{job="pods", instance="a"}
        values: 1x10 stale
      - series: up{job="pods", instance="other"}
        values: 0x300
    alert_rule_test:
      - {alertname: StorylineInstanceDown, eval_time: 15m, exp_alerts: []}
      - alertname: StorylineInstanceDown
        eval_time: 5h
        exp_alerts:
          - exp_labels: {severity: warning, job: pods, instance: a}
            exp_annotations:
              summary: a can't be scraped.
              runbook: docs/reference/alerts.md#storylineinstancedown

  - name: A catch-up of 20 minutes is usual.
    interval: 1m
    input_series:
      - series: storyline_serve_ready{instance="a"}
        values: 0x40
      - series: storyline_serve_ready{instance="b"}
        values: 0x20 1x20
    alert_rule_test:
      - {alertname: StorylineNodeNotReady, eval_time: 29m, exp_alerts: []}
      - alertname: StorylineNodeNotReady
        eval_time: 31m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a has not caught up in 30 minutes.
              runbook: docs/reference/alerts.md#storylinenodenotready

  - name: A broker's restart passes.
    interval: 1m
    input_series:
      - series: storyline_node_kafka_up{instance="a"}
        values: 1 0 0 1 1 0x10
    alert_rule_test:
      - {alertname: StorylineKafkaUnreachable, eval_time: 2m, exp_alerts: []}
      - alertname: StorylineKafkaUnreachable
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a gets no answer from Kafka.
              runbook: docs/reference/alerts.md#storylinekafkaunreachable

  - name: Neither a busy node (b) nor an idle stream (c) is stalled.
    interval: 1m
    input_series:
      - series: storyline_node_lag_messages{instance="a", topic="tweets"}
        values: 5x30
      - series: storyline_count_batch_seconds_count{instance="a"}
        values: 0+1x10 10x20
      - series: storyline_node_lag_messages{instance="b", topic="tweets"}
        values: 5x30
      - series: storyline_count_batch_seconds_count{instance="b"}
        values: 0+1x30
      - series: storyline_node_lag_messages{instance="c", topic="tweets"}
        values: 0x30
      - series: storyline_count_batch_seconds_count{instance="c"}
        values: 7x30
    alert_rule_test:
      - {alertname: StorylineCountingStalled, eval_time: 15m, exp_alerts: []}
      - alertname: StorylineCountingStalled
        eval_time: 25m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a, topic: tweets}
            exp_annotations:
              summary: a counts nothing, though messages wait on tweets.
              runbook: docs/reference/alerts.md#storylinecountingstalled

  - name: A large backlog that shrinks (b) is in hand.
    interval: 1m
    input_series:
      - series: storyline_node_lag_messages{instance="a", topic="tweets"}
        values: 0+50x60
      - series: storyline_node_lag_messages{instance="b", topic="tweets"}
        values: 900000-1000x60
    alert_rule_test:
      - {alertname: StorylineLagGrowing, eval_time: 30m, exp_alerts: []}
      - alertname: StorylineLagGrowing
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, topic: tweets}
            exp_annotations:
              summary: a falls ever further behind on tweets.
              runbook: docs/reference/alerts.md#storylinelaggrowing

  - name: An old snapshot of an idle stream (b) is not stale.
    interval: 1m
    input_series:
      - series: storyline_serve_current_timestamp_seconds{instance="a"}
        values: 0+60x10 600x30
      - series: storyline_serve_current_timestamp_seconds{instance="b"}
        values: 0+60x40
      - series: storyline_serve_snapshot_timestamp_seconds{instance="b"}
        values: 0x40
    alert_rule_test:
      - {alertname: StorylineSnapshotStale, eval_time: 24m, exp_alerts: []}
      - alertname: StorylineSnapshotStale
        eval_time: 27m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a answers without posts that it counted over 10 minutes ago.
              runbook: docs/reference/alerts.md#storylinesnapshotstale

  - name: 1% is usual, and 20% is not.
    interval: 1m
    input_series:
      - series: storyline_extract_records_total{instance="x"}
        values: 0+100x70
      - series: storyline_extract_rejections_total{instance="x", reason="malformed"}
        values: 0+1x30 50+20x40
    alert_rule_test:
      - {alertname: StorylineManyRejections, eval_time: 30m, exp_alerts: []}
      - alertname: StorylineManyRejections
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Over 5% of input records are rejected.
              runbook: docs/reference/alerts.md#storylinemanyrejections

  - name: 1% of slow requests is usual, and half is not.
    interval: 1m
    input_series:
      - series: storyline_serve_request_seconds_bucket{instance="a", interface="http", le="1.0"}
        values: 0+99x20 2030+50x20
      - series: storyline_serve_request_seconds_bucket{instance="a", interface="http", le="3.0"}
        values: 0+100x41
      - series: storyline_serve_request_seconds_bucket{instance="a", interface="http", le="+Inf"}
        values: 0+100x41
    alert_rule_test:
      - {alertname: StorylineSlowRequests, eval_time: 20m, exp_alerts: []}
      - alertname: StorylineSlowRequests
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a takes over a second on more than 5% of requests.
              runbook: docs/reference/alerts.md#storylineslowrequests

  - name: Two deaths pass, and the third doesn't.
    interval: 1m
    input_series:
      - series: storyline_node_restarts_total{instance="a", role="build"}
        values: 0x30 1x4 2x4 3x4
    alert_rule_test:
      - {alertname: StorylineRoleRestarting, eval_time: 40m, exp_alerts: []}
      - alertname: StorylineRoleRestarting
        eval_time: 42m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, role: build}
            exp_annotations:
              summary: The build role keeps dying on a.
              runbook: docs/reference/alerts.md#storylinerolerestarting

  - name: A rewrite of the store takes room for a few minutes.
    interval: 1m
    input_series:
      - series: storyline_node_disk_free_bytes{instance="a"}
        values: 50x5 20x4 50x5 20x20
      - series: storyline_node_disk_size_bytes{instance="a"}
        values: 100x40
    alert_rule_test:
      - {alertname: StorylineDiskLow, eval_time: 10m, exp_alerts: []}
      - alertname: StorylineDiskLow
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: a has under a quarter of its disk free.
              runbook: docs/reference/alerts.md#storylinedisklow

  - name: A disk with days left (b) can wait.
    interval: 1m
    input_series:
      - series: storyline_node_disk_free_bytes{instance="a"}
        values: 3000-10x60
      - series: storyline_node_disk_free_bytes{instance="b"}
        values: 90000-10x60
    alert_rule_test:
      - {alertname: StorylineDiskFilling, eval_time: 20m, exp_alerts: []}
      - alertname: StorylineDiskFilling
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: a will fill its disk within 6 hours at this rate.
              runbook: docs/reference/alerts.md#storylinediskfilling
