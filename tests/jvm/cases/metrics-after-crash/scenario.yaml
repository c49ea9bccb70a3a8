# Run on Storm 2.8.3: it counted 1, 2, 3. Reasoned: a new worker has a new registry, and counts so again.
topology: {main: cases.metricsaftercrash.Topo, jars: [case.jar, lib/*]}
faults: [{at: count, do: crash, time: 2s}]
until: {time: 20s}
expect:
  - {at: sink, tuples: [1, 2, 3, 1, 2, 3]}
  - {no_finding: component-error}
