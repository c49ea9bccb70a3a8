name: local-or-shuffle
description: In one worker it is a shuffle; Flink forwards when both ends are equally parallel.
runtimes: [storm, jstorm, flink]
config: {topology.disable.loadaware.messaging: true, task.batch.tuple: false}
spouts:
  source: {parallelism: 2, fields: [v], values: [[1], [2]], repeat: 6}
bolts:
  equal: {parallelism: 2, inputs: [{from: source, grouping: local_or_shuffle}]}
  wider: {parallelism: 3, inputs: [{from: source, grouping: local_or_shuffle}]}
