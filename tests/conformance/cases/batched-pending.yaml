name: batched-pending
description: JStorm's gate counts a message only once its batch has left.
runtimes: [jstorm]
config: {topology.max.spout.pending: 4, task.msg.batch.size: 10, task.msg.batch.flush.interval.millis: 1000}
until: {time: 8s}
spouts:
  source:
    fields: [v]
    script: for n in 0..3 { emit_with_id(n, [n]); }
bolts:
  keeper: {inputs: [source], acking: manual, state: {held: []}, script: "state.held.push(input);"}
