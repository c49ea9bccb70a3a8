name: ack-before-emit
description: Acking before an anchored emit completes the message early, so the child's failure goes unnoticed.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[1]], retries: 0}
bolts:
  hasty: {inputs: [source], latency: 1s, fields: [v], script: "ack(input); emit([input.v]);"}
  sink: {inputs: [hasty], latency: 300ms, script: "fail(input);"}
