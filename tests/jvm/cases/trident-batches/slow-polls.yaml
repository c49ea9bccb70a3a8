# Empty batches that overlap and follow each other without a pause do not keep the run alive either.
topology: {main: cases.tridentbatches.Topo, jars: [case.jar, lib/*], args: ["700"]}
config: {topology.max.spout.pending: 3}
expect:
  - {at: b-1-check, from: spout-numbers, stream: s1, count: 20}
  - {status: drained, time: {max: 90s}}
