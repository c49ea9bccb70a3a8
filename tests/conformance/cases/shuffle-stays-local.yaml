name: shuffle-stays-local
description: The default shuffle keeps tuples in the sender's worker while load is low.
runtimes: [storm]
config: {topology.workers: 2}
spouts:
  source: {parallelism: 2, fields: [v], values: [[1], [2]], repeat: 100, reliable: false}
bolts:
  sink: {parallelism: 4, inputs: [source]}
