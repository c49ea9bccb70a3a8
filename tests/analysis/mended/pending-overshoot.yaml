name: pending-overshoot
description: Each poll emits one line.
config:
  topology.max.spout.pending: 5
spouts:
  file:
    fields: [line]
    state: {line: 0}
    script: |
      emit_with_id(state.line, [state.line]);
      state.line += 1;
      if state.line == 30 { done(); }
bolts:
  load:
    inputs: [file]
expect:
  - {at: file, acked: 30}
