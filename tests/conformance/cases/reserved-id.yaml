name: reserved-id
description: A component id that starts with two underscores.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  __sink: {inputs: [source]}
