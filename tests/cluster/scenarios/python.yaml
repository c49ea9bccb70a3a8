name: python
description: A multilang bolt whose program must travel with the job.
spouts:
  words:
    fields: [word]
    values: [[one], [two], [three], [four], [one]]
bolts:
  shout:
    parallelism: 2
    inputs: [words]
    fields: [word]
    command: [python3, shout.py]
    cwd: python
  heard:
    parallelism: 3
    inputs: [{from: shout, grouping: fields, fields: [word]}]
expect:
  - {at: heard, tuples: [[ONE], [TWO], [THREE], [FOUR], [ONE]]}
