name: merge-key-lengths
description: Flink refuses to merge inputs whose keys differ in length.
runtimes: [storm, flink]
spouts:
  left: {fields: [v, w], values: [[1, 2]]}
  right: {fields: [v, w], values: [[3, 4]]}
bolts:
  sink:
    parallelism: 2
    inputs: [{from: left, grouping: fields, fields: [v]}, {from: right, grouping: fields, fields: [v, w]}]
