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
      - alert: TarnHeapLeaking
        expr: increase(tarn_leaks_total[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: Heap {{ $labels.heap }} is leaking; its log names the allocation sites
