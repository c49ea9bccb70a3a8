name: unanchored-emit
description: The bolt `parse` anchors what it emits, so the failed write is replayed.
spouts:
  lines:
    fields: [line]
    values: [[a], [b], [c]]
bolts:
  parse:
    inputs: [lines]
    fields: [record]
    script: emit([input.line]);
  write:
    inputs: [parse]
faults:
  - {at: write, do: fail, nth: 2}
expect:
  - {at: lines, acked: 3, failed: 1}
  - {at: write, tuples: [[a], [b], [c]]}
