# Checkpoints go round a script that feeds the stateful bolt, and acks still wait for them.
topology: {main: cases.statecount.Topo, jars: [case.jar, lib/*]}
bolts:
  upper:
    inputs: [words]
    fields: [word]
    script: emit([input.word.to_upper()]);
  count:
    inputs: [{from: upper, grouping: global}]
expect:
  - {at: sink, count: 6, contains: [[RAIN, 3]]}
  - {at: words, acked: 6, complete_latency: {min: 50ms}}
  - {status: drained}
