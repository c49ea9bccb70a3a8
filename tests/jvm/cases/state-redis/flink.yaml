# Reasoned: Flink never acks, so the bolt gets its state once, and no checkpoint follows.
topology: {main: cases.stateredis.Topo, jars: [case.jar, lib/*]}
runtimes: [flink2]
spouts: {words: {values: [[rain], [rain]]}}
until: {time: 5s}
expect:
  - {at: sink, stream: default, tuples: [[rain, 1], [rain, 2]]}
