# Reasoned: a killed process runs no more code, and the next one starts afresh.
topology: {main: cases.workerdeath.Topo, jars: [case.jar, lib/*]}
faults: [{at: it, do: crash, time: 1s}]
expect:
  - {at: sink, tuples: ["job 1, traces []"]}
  - {time: {min: 8s}}
