name: batch-starved
description: The limit is above the batch size, and a tick flushes the rest.
config:
  topology.max.spout.pending: 20
spouts:
  rows:
    fields: [id]
    generate: {count: 20, values: "[n]"}
bolts:
  writer:
    inputs: [rows]
    use: batch
    with: {size: 10}
    config: {topology.tick.tuple.freq.secs: 5}
until: {time: 90s}
expect:
  - {at: rows, acked: 20, failed: 0}
