name: shuffle-skew
description: A shuffle feeds only 2 of 5 tasks, because it prefers the spout's own worker.
config:
  topology.workers: 2
  topology.acker.executors: 0
spouts:
  images:
    fields: [id]
    generate: {count: 1000, values: "[n]"}
bolts:
  resize:
    parallelism: 5
    inputs: [images]
expect:
  - {finding: shuffle-skew, at: resize}
  - {at: resize, count: 1000}
