# Run on Storm 2.8.3: RxJava's schedulers took these times.
topology: {main: cases.rxjava.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - interval = [0, 1, 2, 3] after 2 s
      - timeout = TimeoutException after 1 s
      - parallel calls = 36 after 1 s
      - retries = 6 after 2 s
  - {at: feed, acked: 1, failed: 0}
