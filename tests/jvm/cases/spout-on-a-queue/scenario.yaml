# Run on Storm 2.8.3: all four were processed, but the spout never heard of the last.
topology: {main: cases.spoutonaqueue.Topo, jars: [case.jar, lib/*]}
until: {time: 12s}
expect:
  - {finding: blocking-spout, at: feed}
  - {at: sink, tuples: [0, 1, 2, 3]}
  - {at: feed, acked: {max: 3}}
  - {status: stalled}
allow: [blocked-forever]
