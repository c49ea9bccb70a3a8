name: join
description: Joins orders with payments. Right on Storm and flink2; on flink the halves miss each other.
spouts:
  orders:
    fields: [order, item]
    values:
      - [1, kettle]
      - [2, lamp]
      - [3, chair]
      - [4, radio]
      - [5, clock]
      - [6, mirror]
      - [7, rug]
      - [8, vase]
      - [9, shelf]
      - [10, fan]
  payments:
    fields: [order, amount]
    values: [[2, 35], [1, 20], [4, 60], [3, 80], [5, 15], [7, 120], [6, 45], [8, 25], [10, 30], [9, 55]]
bolts:
  match:
    parallelism: 3
    inputs:
      - {from: orders, grouping: fields, fields: [order]}
      - {from: payments, grouping: fields, fields: [order]}
    fields: [order, item, amount]
    acking: manual
    script: |
      // The first half waits in this task's state, so both halves must reach the same task.
      let key = input.order.to_string();
      if key in state {
        let first = state.remove(key);
        let order = if input.component() == "orders" { input } else { first };
        let payment = if input.component() == "orders" { first } else { input };
        emit_anchored([order, payment], "default", [order.order, order.item, payment.amount]);
        ack(order);
        ack(payment);
      } else {
        state[key] = input;
      }
  ship:
    inputs: [match]
runtimes: [storm, flink, flink2]
expect:
  - {at: ship, count: 10, contains: [[1, kettle, 20], [10, fan, 30]], runtime: [storm, flink2]}
  - {at: orders, acked: 10, failed: 0, runtime: storm}
  - {finding: flink-grouping-lost, at: match, runtime: flink}
  - {at: ship, count: {max: 9}, runtime: flink}
