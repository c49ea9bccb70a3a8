# A batch takes longer than the timeout. The bolts that wait for its end are not to blame. Reasoned from Storm's source.
topology: {main: cases.tridentbatches.Topo, jars: [case.jar, lib/*], args: ["5000"]}
config: {topology.message.timeout.secs: 2}
until: {time: 15s}
expect:
  - {finding: timeout-in-queue, at: spout-numbers}
  - {no_finding: unacked-tuple}
  - {at: $mastercoord-bg0, acked: 0}
