# Run on Storm 2.8.3: 120 and 160 passed. Reasoned: Flink drops the bolt's own limit (apache/flink#4467).
topology: {main: cases.ownsettingonflink.Topo, jars: [case.jar, lib/*]}
runtimes: [storm, flink, flink2]
until: {time: 5s}
expect:
  - {at: sink, tuples: [120, 160], runtime: [storm, flink2]}
  - {at: sink, tuples: [40, 80, 120, 160], runtime: flink}
  - {finding: flink-config-lost, at: alarm, runtime: flink}
