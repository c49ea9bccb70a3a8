name: timeout-in-queue
description: Every call is quick and every tuple is acked, yet messages time out while they queue.
config:
  topology.message.timeout.secs: 1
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
  - {finding: timeout-in-queue, at: lookup}
  - {no_finding: unacked-tuple}
  - {at: backlog, acked: 12, timed_out: {min: 1}}
