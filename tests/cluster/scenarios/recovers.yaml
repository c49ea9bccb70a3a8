description: A bolt throws once, while a count, a join and a script hold tuples. Nothing is lost or counted twice.
config: {flink.checkpoint.interval.ms: 200}
spouts:
  left:
    parallelism: 2
    fields: [n]
    generate: {count: 20, values: "[n]"}
    rate: 10
  right:
    fields: [n, key]
    generate: {count: 20, values: "[19 - n, 0]"}
    rate: 10
bolts:
  pair:
    parallelism: 2
    inputs:
      - {from: left, grouping: fields, fields: [n]}
      - {from: right, grouping: fields, fields: [n]}
    use: join
  gather:
    inputs: [pair]
    fields: [n, key]
    acking: manual
    state: {held: []}
    script: |
      state.held.push(input);
      if state.held.len() == 5 {
        for it in state.held { emit_anchored([it], "default", [it.n, it.key]); ack(it); }
        state.held = [];
      }
  count:
    inputs: [gather]
    use: count
    with: {by: [key]}
  flaky:
    inputs: [count]
    fields: [count]
    command: [python3, flaky.py]
    cwd: python
  sink:
    inputs: [flaky]
expect:
  - {at: sink, tuples: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20]}
  - {at: gather, count: 20}
