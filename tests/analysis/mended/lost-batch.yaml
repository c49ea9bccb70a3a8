name: lost-batch
description: The bolt `buffer` acks a row only once it has passed it on.
spouts:
  rows:
    fields: [id]
    values: [[1], [2], {values: [3], time: 10s}]
bolts:
  buffer:
    inputs: [rows]
    config: {topology.tick.tuple.freq.secs: 5}
    fields: [id]
    acking: manual
    state: {batch: []}
    script: state.batch.push(input);
    on_tick: |
      for row in state.batch { emit_anchored([row], "default", [row.id]); ack(row); }
      state.batch = [];
  database:
    inputs: [buffer]
faults:
  - {at: buffer, do: crash, time: 2s}
expect:
  - {at: rows, acked: 3}
  - {at: database, tuples: [[1], [2], [3]]}
