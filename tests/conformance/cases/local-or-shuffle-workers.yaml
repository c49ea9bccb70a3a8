name: local-or-shuffle-workers
description: Local-or-shuffle leaves the worker only when it has no target there.
runtimes: [storm]
config: {topology.workers: 3, topology.disable.loadaware.messaging: true}
spouts:
  source: {parallelism: 3, fields: [v], values: [[1], [2], [3]], repeat: 4}
bolts:
  near: {parallelism: 2, inputs: [{from: source, grouping: local_or_shuffle}]}
  plain: {parallelism: 2, inputs: [source]}
