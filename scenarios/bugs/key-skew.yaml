name: key-skew
description: Eight shards fill eight Storm tasks evenly. With `--runtime flink`, some subtasks stand idle.
config:
  topology.acker.executors: 0
spouts:
  events:
    fields: [id, shard]
    generate: {count: 1000, values: "[n, n % 8]"}
bolts:
  store:
    parallelism: 8
    inputs:
      - {from: events, grouping: fields, fields: [shard]}
runtimes: [flink, storm]
expect:
  - {finding: key-skew, at: store, runtime: flink}
  - {finding: flink-keys-move, at: store}
  - {no_finding: key-skew, runtime: storm}
