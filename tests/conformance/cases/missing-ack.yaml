name: missing-ack
description: A tuple that is never acked times out. JStorm's first expiry is two minutes late.
runtimes: [storm, jstorm]
config: {topology.message.timeout.secs: 6, topology.enable.message.timeouts: true}
spouts:
  source: {fields: [v], values: [[1]], retries: 0}
bolts:
  keeper: {inputs: [source], acking: manual, state: {held: []}, script: "state.held.push(input);"}
