name: no-subscriber
description: The spout moved to the stream `v2` and its bolt did not. All is acked, and nothing arrives.
spouts:
  orders:
    streams: {default: [order], v2: [order, currency]}
    values:
      - {stream: v2, values: [1, EUR]}
      - {stream: v2, values: [2, USD]}
bolts:
  billing:
    inputs: [orders]
expect:
  - {finding: no-subscriber, at: orders}
  - {at: orders, acked: 2}
  - {at: billing, count: 0}
