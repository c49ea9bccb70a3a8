name: ack-before-emit-timeout
description: The same mistake times out when the child's ack arrives while the tree is open.
runtimes: [storm, jstorm]
config: {topology.message.timeout.secs: 6}
spouts:
  source: {fields: [v], values: [[1]], retries: 0}
bolts:
  hasty: {inputs: [source], fields: [v], script: "ack(input); emit([input.v]);"}
  sink: {inputs: [hasty]}
  slow: {inputs: [source], latency: 2s}
