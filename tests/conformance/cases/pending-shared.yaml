name: pending-shared
description: On Storm one task can use up the cap of all tasks in its executor.
runtimes: [storm, jstorm]
config: {topology.max.spout.pending: 3, task.batch.tuple: false}
until: {time: 8s}
spouts:
  source:
    tasks: 2
    fields: [v]
    script: if task_index() == 0 { emit_with_id(0, [0]); }
bolts:
  keeper: {inputs: [source], acking: manual, state: {held: []}, script: "state.held.push(input);"}
