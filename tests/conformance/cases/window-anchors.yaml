name: window-anchors
description: A window's output is anchored to all of its tuples.
runtimes: [storm]
spouts:
  source: {fields: [v], values: [[1], [2], [3]], retries: 0}
bolts:
  windowed:
    inputs: [source]
    window: {length: 3, slide: 3}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed], script: "fail(input);"}
