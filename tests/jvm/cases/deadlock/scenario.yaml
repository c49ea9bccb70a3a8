# Run on Storm 2.8.3: nothing was flushed or acked.
topology: {main: cases.deadlock.Topo, jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {finding: blocked-forever, at: it}
  - {no_finding: unacked-tuple}
  - {at: sink, count: 0}
  - {at: feed, acked: 0}
