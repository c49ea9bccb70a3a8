config: {topology.workers: 2, topology.message.timeout.secs: 2}
spouts:
  s: &s {fields: [v], values: [[a], {values: [!long 2], time: 1s}], retries: 1}
bolts:
  b: {inputs: [s], latency: [1ms, 2ms], parallelism: 2}
faults:
  - {at: b, do: drop, when: input.v == 2, nth: 2}
  - {at: b, do: crash, time: 1s, for: 1s}
expect:
  - {at: s, acked: {min: 1}}
  - {at: b, contains: [[a]], every: "true"}
allow: [key-skew]
