name: no-subscriber
description: A message that nobody reads is acked on Storm. JStorm neither acks nor fails it.
runtimes: [storm, jstorm]
until: {time: 8s}
spouts:
  source:
    streams: {read: [v], unread: [v]}
    values: [{values: [1], stream: unread}, {values: [2], stream: read}]
bolts:
  sink: {inputs: [{from: source, stream: read}]}
