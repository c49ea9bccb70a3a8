name: direct
description: The sender names the receiving task; Flink refuses it.
runtimes: [storm, jstorm, flink]
spouts:
  source: {fields: [v], values: [[2], [0], [1], [2]]}
bolts:
  router:
    inputs: [source]
    streams: {picked: {fields: [v], direct: true}}
    script: emit_direct(tasks_of("sink")[input.v], "picked", [input.v]);
  sink: {parallelism: 3, inputs: [{from: router, stream: picked, grouping: direct}]}
