name: lost-batch
description: The bolt `buffer` acks each row on receipt, and then dies with two of them still unwritten.
spouts:
  rows:
    fields: [id]
    values: [[1], [2], {values: [3], time: 10s}]
bolts:
  buffer:
    inputs: [rows]
    config: {topology.tick.tuple.freq.secs: 5}
    fields: [id]
    state: {batch: []}
    script: state.batch.push(input);
    on_tick: |
      for row in state.batch { emit_unanchored("default", [row.id]); }
      state.batch = [];
  database:
    inputs: [buffer]
faults:
  - {at: buffer, do: crash, time: 2s}
expect:
  - {finding: lost-message, at: buffer}
  - {at: rows, acked: 3, failed: 0}
  - {at: database, tuples: [[3]]}
