name: cycle
description: A cycle runs on Storm and JStorm; Flink refuses it.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[4]]}
bolts:
  countdown:
    inputs: [source, back]
    fields: [v]
    script: if input.v > 0 { emit([input.v - 1]); }
  back: {inputs: [countdown], fields: [v], script: "emit([input.v]);"}
