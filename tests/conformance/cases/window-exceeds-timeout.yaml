name: window-exceeds-timeout
description: Storm rejects a time window whose length and slide together exceed the timeout.
runtimes: [storm]
spouts:
  source: {fields: [v], values: [[1]], reliable: false}
bolts:
  windowed:
    inputs: [source]
    window: {length: 20s, slide: 11s}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
