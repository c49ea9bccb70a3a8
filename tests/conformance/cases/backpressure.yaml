name: backpressure
description: A full queue halts the spout.
runtimes: [storm]
config: {topology.executor.receive.buffer.size: 16}
until: {time: 10s}
spouts:
  source: {fields: [v], values: [[1]], repeat: 100, reliable: false}
bolts:
  slow: {inputs: [source], latency: 4s}
