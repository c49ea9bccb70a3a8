name: producer-batch-flush
description: Each hop of a batch that is not full waits for a flush.
runtimes: [storm]
config: {topology.producer.batch.size: 100, topology.batch.flush.interval.millis: 1500}
spouts:
  source: {fields: [v], values: [[1], [2], [3]]}
bolts:
  first: {inputs: [source], latency: 100ms, fields: [v], script: "emit([input.v]);"}
  second: {inputs: [first], latency: 100ms, fields: [v], script: "emit([input.v]);"}
  sink: {inputs: [second], latency: 100ms}
