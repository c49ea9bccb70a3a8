name: custom-grouping
description: A custom grouping may choose no task, one or several; Flink refuses it.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[0], [1], [2], [3]], reliable: false}
bolts:
  sink:
    parallelism: 3
    inputs: [{from: source, grouping: custom, script: "tasks.extract(0, values[0])"}]
