name: fail-and-replay
description: A failed message is sent again, to the healthy branch too; on Flink it is not.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  flaky:
    inputs: [source]
    latency: 300ms
    state: {seen: 0}
    script: state.seen += 1; if state.seen <= 2 { fail(input); }
  healthy: {inputs: [source]}
