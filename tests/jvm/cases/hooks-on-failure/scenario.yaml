# Run on Storm 2.8.3: the hooks saw this. The ack left at once, although its `execute` went on.
topology: {main: cases.hooksonfailure.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - it [fail by 3, ack by 3]
      - feed [emit [0] to [3], fail 0, emit [0] to [3], ack 0]
