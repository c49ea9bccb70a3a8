name: unanchored-emit
description: The bolt `parse` emits without an anchor, so when a write fails the spout hears nothing.
spouts:
  lines:
    fields: [line]
    values: [[a], [b], [c]]
bolts:
  parse:
    inputs: [lines]
    fields: [record]
    script: emit_unanchored("default", [input.line]);
  write:
    inputs: [parse]
faults:
  - {at: write, do: fail, nth: 2}
expect:
  - {finding: unanchored-emit, at: parse}
  - {at: lines, acked: 3, failed: 0}
  - {at: write, tuples: [[a], [c]]}
