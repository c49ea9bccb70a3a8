name: window-exceeds-pending
description: Storm rejects a count window whose length and slide together exceed the pending cap.
runtimes: [storm]
config: {topology.max.spout.pending: 5}
spouts:
  source: {fields: [v], values: [[1]], reliable: false}
bolts:
  windowed:
    inputs: [source]
    window: {length: 3, slide: 3}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
