name: fields-composite
description: A key of several fields is hashed in the grouping's order, nulls included.
runtimes: [storm, jstorm, flink]
spouts:
  source:
    fields: [user, page, visit]
    values: [[ann, 1, 1], [ann, 2, 2], [bob, 1, 3], [bob, -9, 4], [homework, 3, 5], [null, 3, 6], [ann, 1, 7]]
bolts:
  forwards: {parallelism: 7, inputs: [{from: source, grouping: fields, fields: [user, page]}]}
  backwards: {parallelism: 7, inputs: [{from: source, grouping: fields, fields: [page, user]}]}
