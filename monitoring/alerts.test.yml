# promtool test rules monitoring/alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: only the heap in trouble alerts, and only while it is
    interval: 1m
    input_series:
      - { series: 'tarn_memory_live_bytes{heap="io"}', values: 10x9 89x20 }
      - { series: 'tarn_memory_metadata_bytes{heap="io"}', values: 1x30 }
      - { series: 'tarn_memory_limit_bytes{heap="io"}', values: 100x30 }
      - { series: 'tarn_failures_total{heap="io"}', values: 0x9 3x20 }
      - { series: 'tarn_leaks_total{heap="io"}', values: 0x9 1x20 }
      - { series: 'tarn_memory_live_bytes{heap="calm"}', values: 50x30 }
      - { series: 'tarn_memory_metadata_bytes{heap="calm"}', values: 1x30 }
      - { series: 'tarn_memory_limit_bytes{heap="calm"}', values: 100x30 }
      - { series: 'tarn_failures_total{heap="calm"}', values: 7x30 }
      - { series: 'tarn_leaks_total{heap="calm"}', values: 0x30 }
    alert_rule_test:
      - eval_time: 12m
        alertname: TarnHeapNearLimit
      - eval_time: 16m
        alertname: TarnHeapNearLimit
        exp_alerts:
          - exp_labels: { heap: io, severity: warning }
            exp_annotations: { summary: "Heap io is at 90% of its limit" }
      - eval_time: 8m
        alertname: TarnHeapFailing
      - eval_time: 11m
        alertname: TarnHeapFailing
        exp_alerts:
          - exp_labels: { heap: io, severity: critical }
            exp_annotations: { summary: "Heap io is refusing allocations" }
      - eval_time: 20m
        alertname: TarnHeapFailing
      - eval_time: 8m
        alertname: TarnHeapLeaking
      - eval_time: 20m
        alertname: TarnHeapLeaking
        exp_alerts:
          - exp_labels: { heap: io, severity: warning }
            exp_annotations: { summary: "Heap io is leaking; its log names the allocation sites" }
  - name: closings alert at once, and pauses only if they go on
    interval: 1m
    input_series:
      - { series: 'tarn_connections_closed_total{heap="io"}', values: 0x9 2x30 }
      - { series: 'tarn_connections_paused_total{heap="io"}', values: 0+5x40 }
      - { series: 'tarn_connections_closed_total{heap="burst"}', values: 4x40 }
      - { series: 'tarn_connections_paused_total{heap="burst"}', values: 0x14 90x25 }
    alert_rule_test:
      - eval_time: 11m
        alertname: TarnClosingConnections
        exp_alerts:
          - exp_labels: { heap: io, severity: warning }
            exp_annotations:
              summary: The guard of heap io is closing connections; its log names them
      - eval_time: 20m
        alertname: TarnClosingConnections
      - eval_time: 10m
        alertname: TarnPausingConnections
      - eval_time: 18m
        alertname: TarnPausingConnections
        exp_alerts:
          - exp_labels: { heap: io, severity: warning }
            exp_annotations: { summary: "The guard of heap io keeps pausing connections" }
  - name: a stray chunk in Netty's pools is no bypass
    interval: 1m
    input_series:
      - { series: 'tarn_memory_outside_bytes{instance="a"}', values: 4194304x20 }
      - { series: 'tarn_memory_outside_bytes{instance="b"}', values: 134217728x20 }
    alert_rule_test:
      - eval_time: 10m
        alertname: TarnBypassed
        exp_alerts:
          - exp_labels: { instance: b, severity: warning }
            exp_annotations:
              summary: Netty's own pools hold 128MiB, which no limit of Tarn's covers
