name: window-ticks
description: A tick joins a window like any other tuple.
runtimes: [storm, jstorm]
until: {time: 12s}
spouts:
  source: {fields: [v], values: [[1], {values: [2], time: 5500ms}, {values: [3], time: 60s}], reliable: false}
bolts:
  windowed:
    config: {topology.tick.tuple.freq.secs: 4}
    inputs: [source]
    window: {length: 2, slide: 2}
    fields: [all]
    script: emit([window.tuples.map(|t| t.stream())]);
  sink: {inputs: [windowed]}
