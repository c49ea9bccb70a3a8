# Run on Storm 2.8.3: each kind of queue and pipe waited so long.
topology: {main: cases.queues.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - offer = false after 1 s
      - synchronous = handed after 1 s
      - transfer = false after 1 s
      - delay = soon after 1 s
      - pipe = 42 after 1 s
      - flow = [0, 1, 2, 3] after 1 s
  - {at: feed, acked: 1, failed: 0}
