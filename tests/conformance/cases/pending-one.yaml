name: pending-one
description: With a cap of one, each answer lets one more message out, a replay before any new row.
runtimes: [storm, jstorm]
config: {topology.max.spout.pending: 1, task.batch.tuple: false}
spouts:
  source: {fields: [v], values: [[1], [2], [3]]}
bolts:
  flaky:
    inputs: [source]
    latency: 300ms
    state: {seen: 0}
    script: state.seen += 1; if state.seen <= 2 { fail(input); }
