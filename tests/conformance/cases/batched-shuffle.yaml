name: batched-shuffle
description: JStorm shuffles whole batches. A bolt's own size counts, and its batches exceed that by one.
runtimes: [jstorm]
config: {task.msg.batch.flush.interval.millis: 1000}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6]]}
bolts:
  whole: {parallelism: 3, inputs: [source]}
  relay: {config: {task.msg.batch.size: 3}, inputs: [source], fields: [v], script: "emit([input.v]);"}
  by_fours: {parallelism: 3, inputs: [relay]}
  unbatched: {config: {task.batch.tuple: false}, inputs: [source], fields: [v], script: "emit([input.v]);"}
  one_by_one: {parallelism: 3, inputs: [unbatched]}
