name: fields-null
description: A key that is a single null.
runtimes: [storm, jstorm, flink]
config: {task.batch.tuple: false}
spouts:
  source: {fields: [v], values: [[null]], reliable: false}
bolts:
  sink: {parallelism: 5, inputs: [{from: source, grouping: fields, fields: [v]}]}
