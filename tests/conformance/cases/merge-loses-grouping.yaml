name: merge-loses-grouping
description: Behind Flink's merges, fields, all and global all become round robin.
runtimes: [storm, jstorm, flink]
spouts:
  left: {fields: [v], values: [[key]], repeat: 6}
  right: {fields: [v], values: [[key]], repeat: 6}
bolts:
  keyed:
    parallelism: 3
    inputs: [{from: left, grouping: fields, fields: [v]}, {from: right, grouping: fields, fields: [v]}]
  everyone: {parallelism: 3, inputs: [{from: left, grouping: all}, {from: right, grouping: all}]}
  first: {parallelism: 3, inputs: [{from: left, grouping: global}, {from: right, grouping: global}]}
