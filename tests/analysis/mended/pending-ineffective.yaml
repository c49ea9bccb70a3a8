name: pending-ineffective
description: The spout emits with message ids.
config:
  topology.max.spout.pending: 2
spouts:
  metrics:
    fields: [id]
    generate: {count: 10, values: "[n]"}
bolts:
  store:
    inputs: [metrics]
    latency: 100ms
expect:
  - {at: metrics, acked: 10}
