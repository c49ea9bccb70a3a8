# Reasoned: whoever asks for the wall clock needs no warning.
topology: {main: cases.realworld.Topo, args: [socket], jars: [case.jar, lib/*]}
clock: wall
expect:
  - {no_finding: not-repeatable}
  - {at: sink, tuples: [0 in time, 1 in time]}
  - {at: feed, acked: 2, failed: 0}
