name: direct-to-stranger
description: A direct emit to a task that does not read the stream.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[0]]}
bolts:
  router:
    inputs: [source]
    streams: {picked: {fields: [v], direct: true}}
    script: emit_direct(tasks_of("sink")[input.v], "picked", [input.v]);
  reader: {inputs: [{from: router, stream: picked, grouping: direct}]}
  sink: {inputs: [source]}
