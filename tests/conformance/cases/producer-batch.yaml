name: producer-batch
description: Storm sends a full batch only when one more tuple comes.
runtimes: [storm]
config: {topology.producer.batch.size: 4, topology.batch.flush.interval.millis: 0}
until: {time: 6s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6]], repeat: 2, reliable: false}
bolts:
  sink: {parallelism: 2, inputs: [{from: source, grouping: all}]}
