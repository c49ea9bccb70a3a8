# Storm 1 gives numbers in settings as Long, and sends an unregistered class between workers. Run on 1.0.6.
topology: {main: cases.oldstorm1.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, tuples: [[orders, 10, true], [orders, 20, true], [orders, 30, true], [orders, 40, true]]}
  - {at: orders, acked: 4, failed: 0}
