name: double-ack-after-completion
description: A second ack is harmless when the first completed the tree.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[1]], retries: 0}
bolts:
  twice: {inputs: [source], latency: 1s, script: "ack(input); ack(input);"}
