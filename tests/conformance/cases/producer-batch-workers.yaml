name: producer-batch-workers
description: Tuples from another worker are batched as they arrive, and no flush reaches those batches.
runtimes: [storm]
config: {topology.workers: 2, topology.producer.batch.size: 4}
until: {time: 6s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6]], repeat: 2, reliable: false}
bolts:
  sink: {parallelism: 2, inputs: [{from: source, grouping: all}]}
