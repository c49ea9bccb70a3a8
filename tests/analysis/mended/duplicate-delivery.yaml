name: duplicate-delivery
description: The email is sent after the step that can fail.
spouts:
  orders:
    fields: [order]
    values: [[1], [2], [3]]
bolts:
  index:
    inputs: [orders]
    fields: [order]
    script: emit([input.order]);
  email:
    inputs: [index]
faults:
  - {at: index, do: fail, nth: 2}
expect:
  - {at: email, tuples: [[1], [2], [3]]}
  - {at: orders, acked: 3, failed: 1}
