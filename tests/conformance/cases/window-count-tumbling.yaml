name: window-count-tumbling
description: Tuples are acked on eviction, so the last full window stays pending. On Flink the bolt cannot start.
runtimes: [storm, jstorm, flink]
until: {time: 8s}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5], [6], [7], [8], [9], [10]]}
bolts:
  windowed:
    inputs: [source]
    window: {length: 3, slide: 3}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
