# The same without Storm 1 among the jars.
topology: {main: cases.oldstorm1.Topo, jars: [case.jar]}
expect:
  - {at: sink, tuples: [[orders, 10, true], [orders, 20, true], [orders, 30, true], [orders, 40, true]]}
  - {at: orders, acked: 4, failed: 0}
