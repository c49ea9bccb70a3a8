# Storm 0.10 has schemes of byte arrays, and sends an unregistered class between workers. Run on 0.10.2.
topology: {main: cases.oldstorm010.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, tuples: [[words, rain, 4], [words, wind, 4], [words, rain, 4]]}
  - {at: words, acked: 3, failed: 0}
