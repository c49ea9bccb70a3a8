name: groupings
description: Every grouping that Flink 2 and Storm both take, with keys of every type, and ticks.
spouts:
  keys:
    fields: [key, n]
    values:
      - [the, 1]
      - [naïve 😀, 2]
      - [-1, 3]
      - [5000000000, 4]
      - [1.5, 5]
      - [true, 6]
      - [null, 7]
      - [[a, 1], 8]
      - [{a: 1}, 9]
      - [the, 10]
bolts:
  by-key:
    parallelism: 3
    inputs: [{from: keys, grouping: fields, fields: [key]}]
  by-both:
    parallelism: 3
    inputs: [{from: keys, grouping: fields, fields: [n, key]}]
  two-choices:
    parallelism: 3
    inputs: [{from: keys, grouping: partial_key, fields: [key]}]
  everyone:
    parallelism: 2
    inputs: [{from: keys, grouping: all}]
  first:
    parallelism: 2
    inputs: [{from: keys, grouping: global}]
  dealer:
    inputs: [{from: keys, grouping: local_or_shuffle}]
    streams: {default: {fields: [n], direct: true}}
    script: |
      emit_direct(tasks_of("addressed")[input.n % 2], "default", [input.n]);
  addressed:
    parallelism: 2
    inputs: [{from: dealer, grouping: direct}]
  summer:
    config: {topology.tick.tuple.freq.secs: 1}
    inputs: [{from: keys, grouping: none}]
    fields: [sum]
    state: {sum: 0}
    script: state.sum += input.n;
    on_tick: if state.sum == 55 { emit([state.sum]); state.sum = 0; }
  total:
    inputs: [summer]
expect:
  - {at: total, tuples: [[55]]}
