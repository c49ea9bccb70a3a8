name: idle-spout
description: The writer has a pool of connections, and the limit lets the spout fill it.
config:
  topology.max.spout.pending: 8
spouts:
  events:
    fields: [id]
    generate: {count: 8, values: "[n]"}
bolts:
  writer:
    inputs: [events]
    latency: 5s
    concurrency: 8
until: {time: 12s}
expect:
  - {status: drained}
  - {at: events, acked: 8, failed: 0}
