name: window-time-tumbling
description: An empty time window does not fire, and a batch is acked at the next trigger.
runtimes: [storm, jstorm]
until: {time: 21s}
spouts:
  source:
    fields: [v]
    values: [{values: [1], time: 2s}, {values: [2], time: 3s}, {values: [3], time: 15s}]
bolts:
  windowed:
    inputs: [source]
    window: {length: 6s, slide: 6s}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
