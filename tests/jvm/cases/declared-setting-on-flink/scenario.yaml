# Run on Storm 2.8.3: the bolt got its unit. Reasoned: Flink's layer drops it.
topology: {main: cases.declaredsettingonflink.Topo, jars: [case.jar, lib/*]}
runtimes: [storm, flink]
expect:
  - {at: sink, tuples: [knots], runtime: storm}
  - {at: sink, tuples: [none], runtime: flink}
  - {finding: flink-config-lost, at: it, runtime: flink}
