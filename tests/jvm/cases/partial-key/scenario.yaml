# Run on Storm 2.8.3: it split each key evenly over the two tasks below.
topology: {main: cases.partialkey.Topo, jars: [case.jar, lib/*]}
runtimes: [storm, flink2]
expect:
  - {at: sink, count: 16}
  - {at: sink, runtime: storm, tuples: [ant1, ant1, ant2, ant2, bee0, bee0, bee4, bee4, cat1, cat1, cat2, cat2, dog1, dog1, dog2, dog2]}
