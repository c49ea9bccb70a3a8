# Run on Storm 2.8.3: a fixed rate caught up after a slow first run, and a fixed delay did not.
topology: {main: cases.timers.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - Timer at a rate = [0, 2, 2]
      - Timer with a delay = [0, 2, 3]
      - pool at a rate = [0, 2, 2]
      - pool with a delay = [0, 3, 4]
      - cancelled = []
  - {at: feed, acked: 1, failed: 0}
