name: fields-types
description: Where integers, longs, doubles, booleans, lists and maps land.
runtimes: [storm, jstorm, flink]
spouts:
  source:
    fields: [v]
    values:
      - [0]
      - [7]
      - [-1]
      - [!long -1]
      - [!long -7]
      - [-2147483648]
      - [2147483648]
      - [-9007199254740993]
      - [1.0]
      - [-2.5]
      - [0.1]
      - [true]
      - [false]
      - [[]]
      - [[1, a]]
      - [[[1], [2, 3]]]
      - [{a: 1}]
      - [{a: x, b: y2}]
bolts:
  sink: {parallelism: 7, inputs: [{from: source, grouping: fields, fields: [v]}]}
