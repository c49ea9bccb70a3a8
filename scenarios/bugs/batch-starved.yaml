name: batch-starved
description: The writer waits for 10 rows, but max pending lets only 4 out until they time out.
config:
  topology.max.spout.pending: 4
spouts:
  rows:
    fields: [id]
    generate: {count: 20, values: "[n]"}
bolts:
  writer:
    inputs: [rows]
    use: batch
    with: {size: 10}
until: {time: 90s}
expect:
  - {finding: batch-starved, at: writer}
  - {at: rows, acked: 0, timed_out: 4}
allow:
  - {finding: unacked-tuple, at: writer}
