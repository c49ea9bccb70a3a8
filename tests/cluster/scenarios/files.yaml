name: files
description: A data file that must travel with the job, a Long key, and a window.
spouts:
  readings:
    parallelism: 2
    file: readings.csv
bolts:
  widen:
    inputs: [readings]
    fields: [sensor]
    script: emit([long(-input.sensor)]);
  by-sensor:
    parallelism: 3
    inputs: [{from: widen, grouping: fields, fields: [sensor]}]
  pairs:
    inputs: [widen]
    fields: [size]
    window: {length: 2, slide: 2}
    script: emit([window.tuples.len()]);
  sizes:
    inputs: [pairs]
expect:
  - {at: sizes, tuples: [[2], [2], [2]]}
