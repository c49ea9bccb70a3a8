name: no-message-id
description: A tuple without a message id is neither acked nor failed.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[1], [2]], reliable: false}
bolts:
  sink: {inputs: [source], script: "fail(input);"}
