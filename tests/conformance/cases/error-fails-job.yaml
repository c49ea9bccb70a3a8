name: error-fails-job
description: An exception in a bolt fails the whole Flink job.
runtimes: [flink]
spouts:
  source: {fields: [v], values: [[1]]}
bolts:
  sink:
    inputs: [source]
    script: throw "broken";
