name: worker-placement
description: Executors go to workers in turn, and each worker gets an acker.
runtimes: [storm]
config: {topology.workers: 3}
spouts:
  source: {parallelism: 2, fields: [v], values: [[1], [2], [3], [4]]}
bolts:
  Early: {inputs: [source]}
  sink: {parallelism: 4, tasks: 6, inputs: [{from: source, grouping: all}]}
