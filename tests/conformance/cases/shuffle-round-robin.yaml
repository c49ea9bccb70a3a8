name: shuffle-round-robin
description: Without load awareness, each sender deals its tuples evenly.
runtimes: [storm, jstorm, flink]
config: {topology.disable.loadaware.messaging: true, task.batch.tuple: false}
spouts:
  source: {parallelism: 2, fields: [v], values: [[1], [2]], repeat: 12}
bolts:
  three: {parallelism: 3, inputs: [source]}
  two: {parallelism: 2, inputs: [source]}
