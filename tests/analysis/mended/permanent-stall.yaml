name: permanent-stall
description: Heartbeats are acked too.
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
      ack(input);
expect:
  - {at: events, acked: 6, failed: 0}
