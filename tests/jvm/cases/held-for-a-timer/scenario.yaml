# Run on Storm 2.8.3: the message timed out and was replayed, and the held tuple came all the same.
topology: {main: cases.heldforatimer.Topo, jars: [case.jar, lib/*]}
expect:
  - {finding: timeout-in-queue, at: it}
  - {no_finding: unacked-tuple}
  - {no_finding: batch-starved}
  - {at: sink, tuples: [first, replay]}
  - {at: feed, acked: 1, failed: 1}
allow: [duplicate-delivery]
