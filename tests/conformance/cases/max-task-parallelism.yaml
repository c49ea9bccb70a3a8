name: max-task-parallelism
description: The cap on tasks, which Flink ignores.
runtimes: [storm, jstorm, flink]
config: {topology.max.task.parallelism: 2}
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  sink: {parallelism: 4, inputs: [{from: source, grouping: all}]}
