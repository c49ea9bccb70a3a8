# A stateful bolt counts in a KeyValueState. Its acks wait for a checkpoint.
# Run for real on Storm 2.8.3. `drained` is ours: the checkpoint spout must not keep the run alive.
topology: {main: cases.statecount.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, stream: default, tuples: [[rain, 1], [rain, 2], [rain, 3], [wind, 1], [wind, 2], [hail, 1]]}
  - {at: words, acked: 6, failed: 0}
  - {no_finding: state-not-durable}
  - {status: drained}
