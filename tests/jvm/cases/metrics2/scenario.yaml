# Run on Storm 2.8.3: metrics of each kind gave these readings, and a name could be registered only once.
topology: {main: cases.metrics2.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - counter = 2
      - histogram = [5, 3.0, 5]
      - timer = 2
      - meter = 3
      - gauge = 7
      - the same name again = IllegalArgumentException after 0 s
  - {at: feed, acked: 1, failed: 0}
