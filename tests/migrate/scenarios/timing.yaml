name: timing
description: One sink depends on a race between spouts, and the other on when ticks come.
spouts:
  a: {fields: [n], generate: {count: 20, values: "[n]"}}
  b: {fields: [n], generate: {count: 20, values: "[n + 100]"}}
bolts:
  number:
    inputs: [a, b]
    fields: [n, position]
    state: {seen: 0}
    script: state.seen += 1; emit([input.n, state.seen]);
  numbered: {inputs: [number]}
  total:
    inputs: [a]
    config: {topology.tick.tuple.freq.secs: 1}
    fields: [sum]
    state: {sum: 0}
    script: state.sum += input.n;
    on_tick: emit([state.sum]);
  totals: {inputs: [total]}
