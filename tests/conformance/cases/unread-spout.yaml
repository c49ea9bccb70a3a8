name: unread-spout
description: On Flink a spout that nobody reads takes task ids but never runs.
runtimes: [storm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
  unread: {parallelism: 2, fields: [v], values: [[2], [3]]}
bolts:
  sink: {inputs: [source]}
