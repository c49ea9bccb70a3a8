name: zero-ackers-batched
description: Without ackers, a JStorm spout that batches its emits, as by default, never hears an ack.
runtimes: [jstorm]
config: {topology.acker.executors: 0}
until: {time: 8s}
spouts:
  source: {fields: [v], values: [[1], [2]]}
bolts:
  sink: {inputs: [source]}
