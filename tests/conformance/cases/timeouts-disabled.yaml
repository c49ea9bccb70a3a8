name: timeouts-disabled
description: Storm can turn timeouts off; JStorm cannot.
runtimes: [storm, jstorm]
config: {topology.message.timeout.secs: 4, topology.enable.message.timeouts: false}
until: {time: 135s}
spouts:
  source: {fields: [v], values: [[1]], retries: 0}
bolts:
  keeper: {inputs: [source], acking: manual, state: {held: []}, script: "state.held.push(input);"}
