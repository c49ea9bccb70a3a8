# Run on Storm 2.8.3: threads met, or gave up, after these times.
topology: {main: cases.synchronizers.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - four jobs on two permits = true after 2 s
      - barrier = 1 after 1 s
      - barrier alone = TimeoutException after 1 s
      - broken = true
      - phaser = 1 after 1 s
      - exchanger = theirs after 1 s
  - {at: feed, acked: 1, failed: 0}
