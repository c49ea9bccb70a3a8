name: forgotten-ack
description: An order times out, but in which bolt? One path through `enrich` never acks.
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
      if input.country == () { return; }   // the early return forgets to ack
      emit([input.order, "eu-" + input.country]);
      ack(input);
  store:
    inputs: [enrich]
expect:
  - {finding: unacked-tuple, at: enrich}
  - {finding: lost-message, at: orders}
  - {at: orders, acked: 2, timed_out: 1}
