spouts:
  s: {fields: [t], generate: {count: 3, values: "[n * 900]"}, rate: 5}
bolts:
  w:
    inputs: [s]
    window: {length: 1s, slide: 1s, timestamp: t, lag: 1ms, late_stream: late}
    fields: [n]
    script: emit([window.end]);
  o: {inputs: [w], fields: [n], route: {default: 0.5}}
until: {time: 2s}
runtimes: [storm, flink2]
