# Run on Storm 2.8.3: while another thread held each lock for 2 s, a try of 1 s failed and a wait succeeded.
topology: {main: cases.locks.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - fair try = false after 1 s
      - fair wait = true after 1 s
      - read-write try = false after 1 s
      - read-write wait = true after 1 s
      - stamped try = false after 1 s
      - stamped wait = true after 1 s
      - awaitUntil = false after 1 s
      - signalled = true after 1 s
  - {at: feed, acked: 1, failed: 0}
