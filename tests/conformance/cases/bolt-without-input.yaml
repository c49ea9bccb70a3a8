name: bolt-without-input
description: A bolt without inputs.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  sink: {inputs: [source]}
  idle: {inputs: []}
