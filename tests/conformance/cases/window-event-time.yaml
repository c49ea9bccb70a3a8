name: window-event-time
description: Watermarks close event-time windows; a late tuple is diverted and acked.
runtimes: [storm]
until: {time: 14s}
spouts:
  source:
    fields: [v]
    values:
      - [!long 1000]
      - [!long 10000]
      - [!long 4000]
      - [!long 10001]
      - [!long 21000]
      - {values: [!long 3000], time: 4s}
      - {values: [!long 19500], time: 4s}
      - {values: [!long 45000], time: 8s}
bolts:
  windowed:
    inputs: [source]
    window: {length: 10s, slide: 10s, timestamp: v, lag: 2s, late_stream: late}
    fields: [all]
    script: let all = []; for t in window.tuples { all.push(t.v); } emit([all]);
  sink: {inputs: [windowed]}
