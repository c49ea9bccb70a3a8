name: merge-loses-sender
description: On Flink a bolt with several inputs sees source task 0.
runtimes: [storm, jstorm, flink]
spouts:
  left: {parallelism: 2, fields: [v], values: [[1], [1]]}
  middle: {fields: [v], values: [[3]]}
  right: {fields: [v, w], values: [[4, 5]]}
bolts:
  sink: {inputs: [left, middle, right]}
