name: producer-batch
description: Storm sends a full batch when one more tuple comes, and batches only within a worker.
runtimes: [storm]
config: {topology.workers: 2, topology.producer.batch.size: 4, topology.batch.flush.interval.millis: 0}
until: {time: 6s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6]], repeat: 2, reliable: false}
bolts:
  sink: {parallelism: 2, inputs: [{from: source, grouping: all}]}
