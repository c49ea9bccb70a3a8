# Between workers its Kryo takes any class. Reasoned from its source.
topology: {main: cases.oldjstorm.Topo, jars: [case.jar, lib/*]}
config: {topology.workers: 5}
runtimes: [jstorm, storm]
expect:
  - {at: sink, tuples: [[rain=14], [rain=14], [hail=14]]}
  - {at: words, acked: 3, failed: 1}
