spouts:
  s: {fields: [n], state: {n: 0}, script: "state.n += 1; emit_with_id(1, [state.n]); done()", on_fail: log(id)}
bolts:
  b:
    inputs: [{from: s, grouping: custom, script: "tasks[0]"}]
    acking: manual
    script: |
      fn f(x) { x + 1 }
      for i in 0..2 { print(`${f(i)}`); }
      ack(input);
