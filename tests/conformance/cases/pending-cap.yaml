name: pending-cap
description: The cap holds per spout task, only for tracked messages, and not on Flink.
runtimes: [storm, jstorm, flink]
config: {topology.max.spout.pending: 3, task.batch.tuple: false}
until: {time: 8s}
spouts:
  tracked: {parallelism: 2, fields: [v], values: [[1], [2]], repeat: 5}
  untracked: {fields: [v], values: [[3]], repeat: 10, reliable: false}
bolts:
  keeps_tracked: {inputs: [tracked], acking: manual, state: {held: []}, script: "state.held.push(input);"}
  keeps_untracked: {inputs: [untracked], acking: manual, state: {held: []}, script: "state.held.push(input);"}
