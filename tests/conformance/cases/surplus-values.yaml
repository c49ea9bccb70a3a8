name: surplus-values
description: An emit with more values than fields.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]], reliable: false}
bolts:
  relay:
    inputs: [source]
    fields: [v]
    script: emit([input.v, "surplus"]);
  sink: {inputs: [relay]}
