name: unknown-stream
description: A subscription to a stream that nobody declares.
runtimes: [storm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  sink: {inputs: [{from: source, stream: missing}]}
