name: forgotten-ack
description: Every path through `enrich` acks.
spouts:
  orders:
    fields: [order, country]
    values: [[1, de], [2, null], [3, fr]]
    retries: 0
bolts:
  parse:
    inputs: [orders]
    fields: [order, country]
    script: emit([input.order, input.country]);
  enrich:
    parallelism: 2
    inputs: [parse]
    fields: [order, region]
    acking: manual
    script: |
      if input.country == () { ack(input); return; }
      emit([input.order, "eu-" + input.country]);
      ack(input);
  store:
    inputs: [enrich]
expect:
  - {at: orders, acked: 3, failed: 0}
