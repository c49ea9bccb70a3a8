name: plain-emit-on-direct
description: An ordinary emit on a stream with a direct subscriber.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[0]], reliable: false}
bolts:
  router:
    inputs: [source]
    streams: {picked: {fields: [v], direct: true}}
    script: emit("picked", [input.v]);
  sink: {inputs: [{from: router, stream: picked, grouping: direct}]}
