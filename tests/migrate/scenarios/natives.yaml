name: natives
description: Every built-in and route that has native code, with a window, ticks and a side output.
spouts:
  lines:
    fields: [line]
    values: [["a,b,,a"], ["c,a"], ["b,c,a"]]
    reliable: false
  prices:
    fields: [part, count, cents]
    values: [[a, 1, 10], [a, 4, 40], [b, 2, 25], [z, 1, 99]]
    reliable: false
  numbers:
    parallelism: 2
    fields: [n]
    generate: {count: 12, values: "[n]"}
    reliable: false
bolts:
  parts:
    parallelism: 2
    inputs: [lines]
    fields: [part]
    use: split
    with: {separator: ","}
  seen:
    parallelism: 3
    inputs: [{from: parts, grouping: fields, fields: [part]}]
    use: count
    with: {by: [part]}
  priced:
    parallelism: 2
    inputs:
      - {from: seen, grouping: fields, fields: [part, count]}
      - {from: prices, grouping: fields, fields: [part, count]}
    use: join
  bills:
    inputs: [priced]
  batches:
    inputs: [{from: numbers, grouping: global}]
    config: {topology.tick.tuple.freq.secs: 1}
    fields: [n]
    use: batch
    with: {size: 5}
  sizes:
    inputs: [batches]
    streams: {default: [size], total: [windows]}
    window: {length: 4, slide: 4}
    state: {windows: 0}
    script: state.windows += 1; emit([window.tuples.len()]); emit("total", [state.windows]);
  report:
    parallelism: 2
    inputs:
      - {from: sizes, grouping: all}
      - {from: sizes, stream: total, grouping: fields, fields: [windows]}
      - {from: batches, grouping: none}
