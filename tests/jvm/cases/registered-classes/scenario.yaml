# Run on Storm 2.8.3: the task in the same worker got the objects, and the other what Kryo made of them.
topology: {main: cases.registeredclasses.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, tuples: [[near, order 7 urgent for 1250 cents], [far, order 7 null for 1200 cents]]}
  - {at: feed, acked: 1, failed: 0}
  - {no_finding: unserializable-value}
  - {no_finding: changed-after-emit}
