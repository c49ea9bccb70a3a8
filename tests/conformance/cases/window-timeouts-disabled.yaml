name: window-timeouts-disabled
description: With timeouts off, a window may be longer than the timeout.
runtimes: [storm]
config: {topology.message.timeout.secs: 2, topology.enable.message.timeouts: false}
until: {time: 10s}
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  windowed:
    inputs: [source]
    window: {length: 4s, slide: 4s}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
