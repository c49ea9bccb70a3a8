name: fail-cancels-nothing
description: Children of a failed tuple are still delivered.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[1], [2]], retries: 0}
bolts:
  relay:
    inputs: [source]
    latency: 300ms
    fields: [v]
    script: emit([input.v]); fail(input);
  sink: {inputs: [relay]}
