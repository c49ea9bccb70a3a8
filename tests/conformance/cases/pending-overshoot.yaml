name: pending-overshoot
description: The gate is checked between polls, so three emits a poll pass a cap of four.
runtimes: [storm, jstorm]
config: {topology.max.spout.pending: 4, task.batch.tuple: false}
until: {time: 8s}
spouts:
  source:
    fields: [v]
    script: for n in 0..3 { emit_with_id(n, [n]); }
bolts:
  keeper: {inputs: [source], acking: manual, state: {held: []}, script: "state.held.push(input);"}
