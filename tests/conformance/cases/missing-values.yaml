name: missing-values
description: An emit with fewer values than fields.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]], reliable: false}
bolts:
  relay:
    inputs: [source]
    fields: [v, w]
    script: emit([input.v]);
  sink: {inputs: [relay]}
