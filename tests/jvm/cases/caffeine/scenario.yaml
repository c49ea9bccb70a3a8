# Run on Storm 2.8.3: entries were refreshed, expired unasked, and loaded side by side.
topology: {main: cases.caffeine.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - refresh = [1, 1, 2]
      - scheduler = key EXPIRED
      - three loads = {1=1, 2=4, 3=9} after 1 s
      - bounded = 10
  - {at: feed, acked: 1, failed: 0}
