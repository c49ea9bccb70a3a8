# The worker dies between two batches, and the spout goes on from its place in ZooKeeper. Reasoned from Storm's source.
topology: {main: cases.tridentbatches.Topo, jars: [case.jar, lib/*]}
faults:
  - {at: b-1-check, do: crash, time: 2250ms}
expect:
  - {at: b-1-check, from: spout-numbers, stream: s1, count: 20}
  - {status: drained}
