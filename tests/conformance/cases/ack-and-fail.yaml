name: ack-and-fail
description: Of an ack and a fail for one tuple, the first counts.
runtimes: [storm, jstorm]
config: {task.batch.tuple: false}
spouts:
  acked_first: {fields: [v], values: [[1]], retries: 0}
  failed_first: {fields: [v], values: [[2]], retries: 0}
bolts:
  acks: {inputs: [acked_first], latency: 1s, script: "ack(input); fail(input);"}
  fails: {inputs: [failed_first], latency: 1s, script: "fail(input); ack(input);"}
