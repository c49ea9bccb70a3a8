name: double-ack
description: A second ack cancels the first while another tuple of the tree is outstanding.
runtimes: [storm, jstorm]
config: {topology.message.timeout.secs: 6}
spouts:
  source: {fields: [v], values: [[1]], retries: 0}
bolts:
  twice: {inputs: [source], script: "ack(input); ack(input);"}
  slow: {inputs: [source], latency: 2s}
