# Run on Storm 2.8.3: a spout that notes a record after its emit sent 5 of 20, and fell silent (apache/storm#1891).
topology: {main: cases.ackinsideemit.Topo, jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {at: sink, tuples: [0, 1, 2, 3, 4]}
