name: endless-replay
description: A late reading is acked as it is dropped.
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
      if input.time < state.newest - 30 { ack(input); return; }   // too late
      state.newest = max(state.newest, input.time);
      emit([input.time, input.value]);
      ack(input);
  chart:
    inputs: [recent]
until: {time: 60s}
expect:
  - {status: drained}
  - {at: readings, acked: 4, failed: 0}
