name: partial-key
description: Each key has two tasks and takes the less used one; Flink refuses it.
runtimes: [storm, jstorm, flink]
spouts:
  source:
    fields: [v, w]
    values: [[a, 1], [a, 1], [a, 2], [the, 3], [dog, 4], [the, 3], [7, 5], [-1, 6], [😀, 7], [a, 1], [dog, 8]]
    repeat: 2
bolts:
  single: {parallelism: 5, inputs: [{from: source, grouping: partial_key, fields: [v]}]}
  pair: {parallelism: 4, inputs: [{from: source, grouping: partial_key, fields: [v, w]}]}
