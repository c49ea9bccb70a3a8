# Run on Storm 2.8.3: the failed tuple was lost, and the spout heard nothing.
topology: {main: cases.lambdas.Topo, jars: [case.jar, lib/*]}
expect:
  - {finding: missing-message-id, at: feed}
  - {at: sink, tuples: [10, 30]}
  - {at: feed, acked: 0, failed: 0}
