name: unanchored-emit
description: The failure of an unanchored child does not reach the spout.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[1], [2]]}
bolts:
  relay:
    inputs: [source]
    fields: [v]
    script: emit_unanchored("default", [input.v]);
  sink: {inputs: [relay], script: "fail(input);"}
