name: timeout-in-queue
description: A pending limit keeps the queue shorter than the timeout.
config:
  topology.message.timeout.secs: 1
  topology.max.spout.pending: 3
spouts:
  backlog:
    fields: [id]
    generate: {count: 12, values: "[n]"}
bolts:
  lookup:
    inputs: [backlog]
    fields: [id]
    latency: 210ms
    script: emit([input.id]);
  store:
    inputs: [lookup]
expect:
  - {at: backlog, acked: 12, failed: 0}
  - {at: store, count: 12}
