name: window-own-watermark-interval
description: Storm drops a bolt's own watermark interval, so its windows still close within a second.
runtimes: [storm]
until: {time: 6s}
spouts:
  source: {fields: [v], values: [[!long 1000], [!long 21000]], reliable: false}
bolts:
  windowed:
    config: {topology.bolts.watermark.event.interval.ms: 20000}
    inputs: [source]
    window: {length: 10s, slide: 10s, timestamp: v, lag: 2s}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
