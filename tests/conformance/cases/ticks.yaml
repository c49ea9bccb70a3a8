name: ticks
description: Each task of a ticking bolt gets a tick every period; on Flink none comes.
runtimes: [storm, jstorm, flink]
until: {time: 14s}
spouts:
  source: {fields: [v], values: [[1], {values: [2], time: 9500ms}], reliable: false}
bolts:
  ticking:
    parallelism: 2
    tasks: 4
    config: {topology.tick.tuple.freq.secs: 4}
    inputs: [{from: source, grouping: global}]
    fields: [v]
    script: emit([input.v]);
    on_tick: emit(["tick"]);
  silent:
    inputs: [source]
    fields: [v]
    script: emit([input.v]);
    on_tick: emit(["tick"]);
  from_ticking: {inputs: [ticking]}
  from_silent: {inputs: [silent]}
