name: key-skew
description: The key has many more values than there are tasks.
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
      - {from: events, grouping: fields, fields: [id]}
runtimes: [flink, storm]
expect:
  - {at: store, count: 1000}
