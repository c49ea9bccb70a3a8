name: no-subscriber
description: The bolt reads the new stream.
spouts:
  orders:
    streams: {v2: [order, currency]}
    values:
      - {stream: v2, values: [1, EUR]}
      - {stream: v2, values: [2, USD]}
bolts:
  billing:
    inputs: [{from: orders, stream: v2}]
expect:
  - {at: billing, count: 2}
