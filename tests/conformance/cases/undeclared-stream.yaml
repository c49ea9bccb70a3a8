name: undeclared-stream
description: An emit on a stream that the bolt never declared.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]], reliable: false}
bolts:
  relay:
    inputs: [source]
    fields: [v]
    script: emit("undeclared", [input.v]);
  sink: {inputs: [relay]}
