name: permanent-stall
description: Timeouts are off and heartbeats are never acked, so they use up max pending for good.
config:
  topology.enable.message.timeouts: false
  topology.max.spout.pending: 2
spouts:
  events:
    fields: [kind]
    values: [[click], [heartbeat], [click], [heartbeat], [click], [click]]
bolts:
  clicks:
    inputs: [events]
    acking: manual
    script: |
      if input.kind == "click" { ack(input); }
expect:
  - {status: stalled}
  - {finding: unacked-tuple, at: clicks}
  - {at: events, acked: 2, failed: 0}
