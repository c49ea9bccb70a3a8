name: all-and-global
description: All reaches every task and global the lowest, in each sender's order.
runtimes: [storm, jstorm, flink]
spouts:
  source: {parallelism: 2, fields: [v], values: [[1], [2], [3], [4], [5], [6]]}
bolts:
  everyone: {parallelism: 3, inputs: [{from: source, grouping: all}]}
  first: {parallelism: 3, inputs: [{from: source, grouping: global}]}
