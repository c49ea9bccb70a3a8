# A Flux file's stateful bolt gets Storm's checkpoint spout, as a main's does.
topology: {flux: count.flux, jars: [case.jar, lib/*]}
spouts:
  words:
    fields: [word]
    values: [rain, rain]
expect:
  - {at: sink, tuples: [[rain, 1], [rain, 2]]}
  - {at: words, acked: 2, complete_latency: {min: 50ms}}
