name: window-ticks-event-time
description: A tick has no timestamp, so it kills a bolt whose window is on event time.
runtimes: [storm]
config: {topology.tick.tuple.freq.secs: 1}
spouts:
  source: {fields: [v], values: [[!long 1000]], reliable: false}
bolts:
  windowed:
    inputs: [source]
    window: {length: 10s, slide: 10s, timestamp: v, lag: 2s}
    fields: [all]
    script: emit([window.tuples.map(|t| t.stream())]);
  sink: {inputs: [windowed]}
