name: shuffle-skew
description: The shuffle ignores workers.
config:
  topology.workers: 2
  topology.acker.executors: 0
  topology.disable.loadaware.messaging: true
spouts:
  images:
    fields: [id]
    generate: {count: 1000, values: "[n]"}
bolts:
  resize:
    parallelism: 5
    inputs: [images]
expect:
  - {at: resize, count: 1000}
