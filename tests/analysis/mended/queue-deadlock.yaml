name: queue-deadlock
description: Links go to a bolt of their own, so there is no loop.
config:
  topology.executor.receive.buffer.size: 4
  topology.enable.message.timeouts: false
spouts:
  seeds:
    fields: [page, depth]
    generate: {count: 8, values: "[n, 0]"}
bolts:
  fetch:
    inputs: [seeds]
    fields: [page, depth]
    script: emit([input.page, input.depth]);
  parse:
    inputs: [fetch]
    streams: {links: [page, depth]}
    script: |
      if input.depth == 0 {
        for link in 0..3 { emit("links", [input.page * 10 + link, 1]); }
      }
  fetch-links:
    inputs: [{from: parse, stream: links}]
faults:
  - {at: parse, do: delay, nth: 1, for: 2s}
expect:
  - {at: fetch-links, count: 24}
  - {at: seeds, acked: 8, failed: 0}
