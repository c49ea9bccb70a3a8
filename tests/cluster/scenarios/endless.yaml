name: endless
description: Runs until it is cancelled, on more slots than one TaskManager has.
spouts:
  ticker:
    fields: [n]
    values: [[1]]
    repeat: forever
    rate: 50
bolts:
  sink:
    parallelism: 3
    inputs: [ticker]
