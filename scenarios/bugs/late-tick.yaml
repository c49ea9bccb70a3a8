name: late-tick
description: A tick is due every second, but it queues behind a burst of tuples.
spouts:
  clicks:
    fields: [id]
    generate: {count: 10, values: "[n]"}
bolts:
  totals:
    inputs: [clicks]
    config: {topology.tick.tuple.freq.secs: 1}
    latency: 450ms
    fields: [clicks]
    state: {clicks: 0}
    script: state.clicks += 1;
    on_tick: emit([state.clicks]);
  dashboard:
    inputs: [totals]
expect:
  - {finding: late-tick, at: totals}
  - {at: dashboard, every: input.clicks == 10}
