name: overloaded
description: A spout offers 5,000 orders a second to a bolt that manages about half. Press c to see where, and e to mend it.
config:
  topology.max.spout.pending: 1000
spouts:
  orders:
    parallelism: 2
    fields: [id, customer]
    generate: {count: 20000, values: "[n, n % 997]"}
    rate: 5000
bolts:
  enrich:
    parallelism: 8
    inputs: [orders]
    latency: [2ms, 4ms]
    fields: [id, customer]
    script: emit([input.id, input.customer]);
  store:
    parallelism: 4
    inputs:
      - {from: enrich, grouping: fields, fields: [customer]}
    latency: 500us
expect:
  - {at: store, count: 20000}
  - {at: orders, acked: 20000, complete_latency: {min: 500ms}}
