name: fields-strings
description: Where string keys land.
runtimes: [storm, jstorm, flink]
spouts:
  source:
    fields: [v]
    values: [[a], [the], [dog], [""], [homework], [fleas], [Aa], [BB], [polygenelubricants], [é], [词], [😀], [the]]
bolts:
  five: {parallelism: 5, inputs: [{from: source, grouping: fields, fields: [v]}]}
  two: {parallelism: 2, inputs: [{from: source, grouping: fields, fields: [v]}]}
