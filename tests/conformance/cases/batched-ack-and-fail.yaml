name: batched-ack-and-fail
description: JStorm flushes acks ahead of fails, so an ack wins unless the tree still has other tuples.
runtimes: [jstorm]
config: {task.msg.batch.flush.interval.millis: 500}
spouts:
  acked_first: {fields: [v], values: [[1]], retries: 0}
  failed_first: {fields: [v], values: [[2]], retries: 0}
  with_child: {fields: [v], values: [[3]], retries: 0}
bolts:
  acks: {inputs: [acked_first], script: "ack(input); fail(input);"}
  fails: {inputs: [failed_first], script: "fail(input); ack(input);"}
  emits: {inputs: [with_child], fields: [v], script: "emit([input.v]); fail(input); ack(input);"}
  child: {inputs: [emits], latency: 1s}
