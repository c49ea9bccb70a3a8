name: shuffle-load-aware
description: The default shuffle is even only on average.
runtimes: [storm]
spouts:
  source: {fields: [v], values: [[1]], repeat: 300, reliable: false}
bolts:
  sink: {parallelism: 3, inputs: [source]}
