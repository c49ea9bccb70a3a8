name: window-default-slide
description: Without a slide, the window fires for every tuple.
runtimes: [storm, jstorm]
until: {time: 8s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5]]}
bolts:
  windowed:
    inputs: [source]
    window: {length: 3}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
