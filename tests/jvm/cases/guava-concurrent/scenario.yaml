# Run on Storm 2.8.3: Guava's rate limiter, futures and monitor took these times.
topology: {main: cases.guavaconcurrent.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - five permits at two a second = false after 2 s
      - time limiter = TimeoutException after 1 s
      - all as list = [a, b] after 2 s
      - with timeout = TimeoutFutureException after 1 s
      - guard = false after 1 s
      - shutdown = true after 0 s
  - {at: feed, acked: 1, failed: 0}
