name: min-max
description: One spout with two named streams, which Flink turns into a split and two selects.
spouts:
  numbers:
    parallelism: 2
    streams: {min: [v], max: [v]}
    values:
      - {stream: min, values: [12]}
      - {stream: max, values: [84]}
      - {stream: max, values: [97]}
      - {stream: min, values: [3]}
      - {stream: min, values: [41]}
      - {stream: max, values: [66]}
bolts:
  low:
    inputs:
      - {from: numbers, stream: min}
  high:
    parallelism: 2
    inputs:
      - {from: numbers, stream: max, grouping: fields, fields: [v]}
runtimes: [storm, jstorm, flink, flink2]
expect:
  - {at: low, tuples: [[3], [12], [41]]}
  - {at: high, tuples: [[66], [84], [97]]}
  - {at: numbers, acked: 6, failed: 0, runtime: storm}
