# Reasoned: every runtime passes on a setting of the topology.
topology: {main: cases.ownsettingonflink.Topo, args: [mended], jars: [case.jar, lib/*]}
runtimes: [storm, flink, flink2]
until: {time: 5s}
expect:
  - {at: sink, tuples: [120, 160]}
