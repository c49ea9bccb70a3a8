name: split-streams
description: Named streams reach their own subscribers, with their groupings.
runtimes: [storm, jstorm, flink]
spouts:
  source:
    streams: {numbers: [v], words: [v], unread: [v]}
    reliable: false
    values:
      - {values: [1], stream: numbers}
      - {values: [a], stream: words}
      - {values: [2], stream: numbers}
      - {values: [0], stream: unread}
      - {values: [3], stream: numbers}
      - {values: [4], stream: numbers}
      - {values: [5], stream: numbers}
bolts:
  sorter:
    parallelism: 2
    inputs: [{from: source, stream: numbers, grouping: fields, fields: [v]}]
    streams: {even: [v], odd: [v]}
    script: emit(if input.v % 2 == 0 { "even" } else { "odd" }, [input.v]);
  evens: {parallelism: 2, inputs: [{from: sorter, stream: even, grouping: all}]}
  odds: {parallelism: 3, inputs: [{from: sorter, stream: odd, grouping: fields, fields: [v]}]}
  words: {inputs: [{from: source, stream: words}]}
