name: late-tick
description: A pending limit keeps the queue short, so ticks get through.
config:
  topology.max.spout.pending: 1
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
  - {at: dashboard, count: 5, contains: [[3], [10]]}
