name: direct-to-shuffle-reader
description: A direct emit to a task that reads the stream with another grouping.
runtimes: [storm, jstorm]
spouts:
  source: {fields: [v], values: [[0]], reliable: false}
bolts:
  router:
    inputs: [source]
    streams: {picked: [v]}
    script: emit_direct(tasks_of("sink")[input.v], "picked", [input.v]);
  sink: {inputs: [{from: router, stream: picked}]}
