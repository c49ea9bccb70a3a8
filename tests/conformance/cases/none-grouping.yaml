name: none-grouping
description: None picks a task at random; Flink refuses it.
runtimes: [storm, jstorm, flink]
config: {task.batch.tuple: false}
spouts:
  source: {fields: [v], values: [[1]], repeat: 300, reliable: false}
bolts:
  sink: {parallelism: 3, inputs: [{from: source, grouping: none}]}
