name: window-count-sliding
description: A sliding count window fires before it is full.
runtimes: [storm, jstorm]
until: {time: 8s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6], [7], [8], [9]]}
bolts:
  windowed:
    inputs: [source]
    window: {length: 5, slide: 2}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
