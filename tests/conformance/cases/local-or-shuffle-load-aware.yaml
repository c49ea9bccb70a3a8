name: local-or-shuffle-load-aware
description: With load awareness, local-or-shuffle is only roughly even, over its worker's tasks or else over all.
runtimes: [storm]
config: {topology.workers: 3}
spouts:
  source: {parallelism: 3, fields: [v], values: [[1], [2], [3]], repeat: 200, reliable: false}
bolts:
  few: {parallelism: 2, inputs: [{from: source, grouping: local_or_shuffle}]}
  many: {parallelism: 6, inputs: [{from: source, grouping: local_or_shuffle}]}
