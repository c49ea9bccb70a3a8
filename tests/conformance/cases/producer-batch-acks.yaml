name: producer-batch-acks
description: Without flushes, acks and the acker's answers are left in their batches too.
runtimes: [storm]
config: {topology.producer.batch.size: 2, topology.batch.flush.interval.millis: 0}
until: {time: 6s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6]], repeat: 2}
bolts:
  sink: {inputs: [source]}
