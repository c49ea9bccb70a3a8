name: ack-tree
description: A message is acked once its whole tree is; on Flink the spout hears nothing.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1], [2], [3]]}
bolts:
  relay:
    parallelism: 2
    inputs: [{from: source, grouping: all}]
    fields: [v]
    script: emit([input.v]);
  sink: {parallelism: 2, inputs: [{from: relay, grouping: all}]}
