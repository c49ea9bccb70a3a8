name: queue-deadlock
description: Two bolts feed each other. One slow call fills both queues, and they never drain again.
config:
  topology.executor.receive.buffer.size: 4
  topology.enable.message.timeouts: false
spouts:
  seeds:
    fields: [page, depth]
    generate: {count: 8, values: "[n, 0]"}
bolts:
  fetch:
    inputs: [seeds, {from: parse, stream: links}]
    fields: [page, depth]
    script: emit([input.page, input.depth]);
  parse:
    inputs: [fetch]
    streams: {links: [page, depth]}
    script: |
      if input.depth == 0 {
        for link in 0..3 { emit("links", [input.page * 10 + link, 1]); }
      }
faults:
  - {at: parse, do: delay, nth: 1, for: 2s}
expect:
  - {status: stalled}
  - {finding: queue-deadlock, at: fetch}
