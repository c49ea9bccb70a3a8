name: reliable
description: A write fails, so the spout sends that order again, and every order is stored once.
config:
  topology.max.spout.pending: 3
spouts:
  orders:
    fields: [order, cents]
    values: [[1, 1250], [2, 499], [3, 8000], [4, 75], [5, 2399]]
bolts:
  tax:
    parallelism: 2
    inputs: [orders]
    fields: [order, total]
    latency: 1ms
    script: emit([input.order, input.cents + input.cents / 5]);
  write:
    inputs: [tax]
    fields: [order, total]
    latency: 5ms
    script: emit([input.order, input.total]);
  stored:
    inputs: [write]
faults:
  - {at: write, do: fail, nth: 3}
expect:
  - {at: orders, acked: 5, failed: 1, timed_out: 0}
  - {at: stored, tuples: [[1, 1500], [2, 598], [3, 9600], [4, 90], [5, 2878]]}
