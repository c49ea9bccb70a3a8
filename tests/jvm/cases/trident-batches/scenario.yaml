# Ten batches with data; the empty ones after them do not keep the run alive. Run for real on Storm 2.8.3.
topology: {main: cases.tridentbatches.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: b-1-check, from: spout-numbers, stream: s1, count: 20}
  - {at: $mastercoord-bg0, failed: 0}
  - {status: drained, time: {max: 70s}}
