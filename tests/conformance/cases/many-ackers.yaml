name: many-ackers
description: Three ackers share the messages.
runtimes: [storm, jstorm]
config: {topology.acker.executors: 3}
spouts:
  source: {parallelism: 2, fields: [v], values: [[1], [2], [3], [4]], repeat: 5}
bolts:
  relay: {inputs: [source], fields: [v], script: "emit([input.v]);"}
  sink: {parallelism: 2, inputs: [{from: relay, grouping: all}]}
