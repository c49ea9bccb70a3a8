# Run on Storm 2.8.3: pools cancelled, refused, shrank and stopped after these times.
topology: {main: cases.threadpools.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - invokeAll = [true, false] after 2 s
      - idle threads = [true, false]
      - a third job = RejectedExecutionException after 0 s
      - first to complete = quick after 1 s
      - shutdown = false after 1 s
      - shutdownNow = true after 0 s
      - Storm's shared executor = quick after 1 s
  - {at: feed, acked: 1, failed: 0}
