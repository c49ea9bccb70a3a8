name: late-timeout
description: The timeout is 10 s, but with `--runtime jstorm` a dropped tuple is replayed after minutes.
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
  - {at: store, do: drop, nth: 1}
runtimes: [jstorm, storm]
expect:
  - {finding: late-timeout, at: orders, runtime: jstorm}
  - {time: {min: 120s}, runtime: jstorm}
  - {time: {max: 21s}, runtime: storm}
  - {at: orders, acked: 2, timed_out: 1}
