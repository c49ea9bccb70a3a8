# Run on Storm 2.8.3: both answers came, each after 200 ms or more.
topology: {main: cases.realworld.Topo, args: [socket], jars: [case.jar, lib/*]}
expect:
  - {finding: not-repeatable, at: it}
  - {at: sink, tuples: [0 in time, 1 in time]}
  - {at: feed, acked: 2, failed: 0}
