# Run on Storm 2.8.3: without ackers it called ack inside emit, so the spout's books were never cleared.
topology: {main: cases.zeroackers.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, tuples: [order, order, emit1 ack1 returned1 emit2 ack2 returned2, "pending [1, 2]"]}
