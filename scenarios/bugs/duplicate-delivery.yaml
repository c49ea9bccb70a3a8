name: duplicate-delivery
description: Indexing fails once, so the whole order is replayed, and its customer gets two emails.
spouts:
  orders:
    fields: [order]
    values: [[1], [2], [3]]
bolts:
  index:
    inputs: [orders]
  email:
    inputs: [orders]
faults:
  - {at: index, do: fail, nth: 2}
expect:
  - {finding: duplicate-delivery, at: email}
  - {at: email, tuples: [[1], [2], [2], [3]]}
