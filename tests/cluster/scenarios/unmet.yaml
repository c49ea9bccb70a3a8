name: unmet
description: Its expectation holds only with its fault, which a real cluster leaves out.
spouts:
  numbers:
    fields: [n]
    values: [[1], [2]]
    retries: 0
bolts:
  sink:
    inputs: [numbers]
faults:
  - {at: sink, do: drop, nth: 1}
expect:
  - {at: sink, count: 1}
