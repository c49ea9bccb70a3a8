name: idle-spout
description: The spout goes quiet, and the Tasks tab says why. A slow writer has used up its pending limit.
config:
  topology.max.spout.pending: 3
spouts:
  events:
    fields: [id]
    generate: {count: 8, values: "[n]"}
bolts:
  writer:
    inputs: [events]
    latency: 5s
until: {time: 12s}
expect:
  - {status: until}
  - {at: events, acked: 2, failed: 0}
