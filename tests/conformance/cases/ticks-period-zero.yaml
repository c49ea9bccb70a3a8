name: ticks-period-zero
description: With a period of 0, Storm sends ticks without pause.
runtimes: [storm]
until: {time: 6s}
spouts:
  source: {fields: [v], values: [{values: [1], time: 60s}], reliable: false}
bolts:
  ticking:
    config: {topology.tick.tuple.freq.secs: 0}
    inputs: [source]
    fields: [v]
    state: {seen: 0}
    script: emit([input.v]);
    on_tick: state.seen += 1; if state.seen <= 100 { emit(["tick"]); }
  sink: {inputs: [ticking]}
