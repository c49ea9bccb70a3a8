name: zero-ackers
description: Without ackers every message is acked at once, fails do nothing and nothing is pending.
runtimes: [storm, jstorm]
config: {topology.acker.executors: 0, topology.max.spout.pending: 2, task.batch.tuple: false}
spouts:
  source: {fields: [v], values: [[1], [2], [3], [4], [5]]}
bolts:
  fails: {inputs: [source], script: "fail(input);"}
  keeper: {inputs: [source], acking: manual, state: {held: []}, script: "state.held.push(input);"}
