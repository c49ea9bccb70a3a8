# Run on Storm 2.8.3: three windows fired. The two expired readings and the late one were acked.
topology: {main: cases.eventtime.Topo, jars: [case.jar, lib/*]}
until: {time: 8s}
expect:
  - at: sink
    tuples:
      - -5 to 5 has [1, 4] new [1, 4] expired []
      - 0 to 10 has [1, 7, 4] new [7] expired []
      - 5 to 15 has [7, 12] new [12] expired [1, 4]
      - late 2
  - {at: feed, acked: 3, failed: 0}
  - {no_finding: window-repeats}
