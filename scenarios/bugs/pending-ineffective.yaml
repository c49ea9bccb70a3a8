name: pending-ineffective
description: Max pending is 2, but the spout emits without message ids, so nothing holds it back.
config:
  topology.max.spout.pending: 2
spouts:
  metrics:
    fields: [id]
    generate: {count: 10, values: "[n]"}
    reliable: false
bolts:
  store:
    inputs: [metrics]
    latency: 100ms
expect:
  - {finding: pending-ineffective, at: metrics}
  - {at: metrics, acked: 0}
  - {at: store, count: 10}
