# Reasoned: without ackers, JStorm never acks an emit that it has batched, so even the mended spout falls silent.
topology: {main: cases.ackinsideemit.Topo, args: [mended], jars: [case.jar, lib/*]}
runtimes: [jstorm]
until: {time: 5s}
expect:
  - {at: sink, count: 5}
