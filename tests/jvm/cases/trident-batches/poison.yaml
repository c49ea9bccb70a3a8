# The fourth batch fails for ever, and none is read after it. Run for real on Storm 2.8.3.
topology: {main: cases.tridentbatches.Topo, jars: [case.jar, lib/*], args: ["0", "7"]}
until: {time: 15s}
expect:
  - {finding: endless-replay, at: b-1-check}
  - {at: b-1-check, from: spout-numbers, stream: s1, every: input.n <= 8}
  - {at: $mastercoord-bg0, acked: 6}
