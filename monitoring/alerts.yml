groups:
  - name: tarn
    rules:
      # Cached memory is given up before a request fails, so it does not count.
      - alert: TarnHeapNearLimit
        expr: (tarn_memory_live_bytes + tarn_memory_metadata_bytes) / tarn_memory_limit_bytes > 0.85
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Heap {{ $labels.heap }} is at {{ $value | humanizePercentage }} of its limit
      - alert: TarnHeapFailing
        expr: increase(tarn_failures_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: Heap {{ $labels.heap }} is refusing allocations
      - alert: TarnClosingConnections
        expr: increase(tarn_connections_closed_total[5m]) > 0
        labels:
          severity: warning
        annotations:
          summary: The guard of heap {{ $labels.heap }} is closing connections; its log names them
      # A short burst of pauses is the guard at work, and needs nobody.
      - alert: TarnPausingConnections
        expr: increase(tarn_connections_paused_total[5m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: The guard of heap {{ $labels.heap }} keeps pausing connections
      # Netty's TLS set-up and name resolvers leave a chunk or two there in any case.
      - alert: TarnBypassed
        expr: tarn_memory_outside_bytes > 64 * 1024 * 1024
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Netty's own pools hold {{ $value | humanize1024 }}B, which no limit of Tarn's covers
      - alert: TarnHeapLeaking
        expr: increase(tarn_leaks_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: Heap {{ $labels.heap }} is leaking; its log names the allocation sites
