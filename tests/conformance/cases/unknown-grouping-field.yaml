name: unknown-grouping-field
description: A fields grouping on a field that the stream lacks.
runtimes: [storm, flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  sink: {inputs: [{from: source, grouping: fields, fields: [missing]}]}
