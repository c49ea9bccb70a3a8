name: window-time-sliding
description: A tuple appears in every window that covers it.
runtimes: [storm, jstorm]
until: {time: 21s}
spouts:
  source:
    fields: [v]
    values: [{values: [1], time: 3s}, {values: [2], time: 9s}, {values: [3], time: 15s}]
bolts:
  windowed:
    inputs: [source]
    window: {length: 12s, slide: 6s}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
