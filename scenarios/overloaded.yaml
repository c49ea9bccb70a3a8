name: overloaded
description: A spout offers 1,000 orders a second to a bolt that manages about half. Press c to see where, and e to mend it.
config:
  topology.max.spout.pending: 200
spouts:
  orders:
    parallelism: 2
    fields: [id, customer]
    generate: {count: 100000, values: "[n, n % 997]"}
    rate: 1000
bolts:
  enrich:
    parallelism: 8
    inputs: [orders]
    latency: [10ms, 20ms]
    fields: [id, customer]
    script: emit([input.id, input.customer]);
  store:
    parallelism: 4
    inputs:
      - {from: enrich, grouping: fields, fields: [customer]}
    latency: 2ms
until: {time: 5s}
expect:
  - {at: orders, acked: {min: 2600}, failed: 0}
