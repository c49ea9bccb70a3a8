name: late-timeout
description: The tuple is failed at once, and no timeout is needed.
config:
  topology.message.timeout.secs: 10
spouts:
  orders:
    fields: [order]
    values: [[1], [2]]
bolts:
  store:
    inputs: [orders]
faults:
  - {at: store, do: fail, nth: 1}
runtimes: [jstorm, storm]
expect:
  - {time: {max: 1s}}
  - {at: orders, acked: 2, failed: 1, timed_out: 0}
