name: pending-overshoot
description: Max pending is 5, but one poll emits a whole file of 30 lines.
config:
  topology.max.spout.pending: 5
spouts:
  file:
    fields: [line]
    script: |
      for line in 0..30 { emit_with_id(line, [line]); }
      done();
bolts:
  load:
    inputs: [file]
expect:
  - {finding: pending-overshoot, at: file}
  - {at: file, acked: 30}
