name: tasks-and-executors
description: "Storm deals `tasks` to executors; JStorm and Flink go by the parallelism hint alone."
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6], [7], [8], [9], [10]]}
bolts:
  more: {parallelism: 2, tasks: 5, inputs: [{from: source, grouping: fields, fields: [v]}]}
  fewer: {parallelism: 4, tasks: 2, inputs: [{from: source, grouping: fields, fields: [v]}]}
