# Checkpoints come less often than messages time out. Reasoned from Storm's StatefulBoltExecutor.
topology: {main: cases.statecount.Topo, jars: [case.jar, lib/*]}
config: {topology.state.checkpoint.interval.ms: 20000, topology.message.timeout.secs: 5}
spouts:
  words:
    values: [{values: [rain], time: 8s}]
    retries: 0
allow: [lost-message]
expect:
  - {finding: checkpoint-exceeds-timeout, at: count}
  - {no_finding: unacked-tuple}
  - {at: words, timed_out: 1}
