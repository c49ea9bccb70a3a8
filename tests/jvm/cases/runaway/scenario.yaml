# Reasoned: a loop ends with its worker's process, so it takes no core from a later run.
topology: {main: cases.runaway.Topo, jars: [case.jar, lib/*]}
config: {topology.subprocess.timeout.secs: 2}
expect: [{finding: component-error, at: it}, {at: sink, tuples: [1]}]
