name: ticks-in-milliseconds
description: Only JStorm knows the period in milliseconds, and prefers it.
runtimes: [storm, jstorm]
config: {topology.tick.tuple.freq.secs: 6, topology.tick.tuple.freq.ms: 3500}
until: {time: 16s}
spouts:
  source: {fields: [v], values: [[1], {values: [2], time: 60s}], reliable: false}
bolts:
  ticking:
    inputs: [source]
    fields: [v]
    script: emit([input.v]);
    on_tick: emit(["tick"]);
  sink: {inputs: [ticking]}
