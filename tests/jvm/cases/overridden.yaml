# A script takes the place of the stateful bolt, and checkpoints go round it.
topology: {main: cases.statecount.Topo, jars: [case.jar, lib/*]}
bolts:
  count:
    script: emit([input.word, 0]);
expect:
  - {at: sink, count: 6, every: input.count == 0}
  - {at: sink, stream: $checkpoint, count: {min: 1}}
  - {at: words, acked: 6}
  - {status: drained}
