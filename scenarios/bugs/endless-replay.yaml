name: endless-replay
description: A late reading is dropped without an ack, so it is replayed, and is late again.
config:
  topology.message.timeout.secs: 5
spouts:
  readings:
    fields: [time, value]
    values: [[100, 7], [130, 9], [40, 8], [160, 6]]
    retries: forever
bolts:
  recent:
    inputs: [readings]
    fields: [time, value]
    acking: manual
    state: {newest: 0}
    script: |
      if input.time < state.newest - 30 { return; }   // too late
      state.newest = max(state.newest, input.time);
      emit([input.time, input.value]);
      ack(input);
  chart:
    inputs: [recent]
until: {time: 60s}
expect:
  - {finding: endless-replay, at: recent}
  - {finding: unacked-tuple, at: recent}
  - {at: readings, acked: 3, timed_out: {min: 5}}
