# Reasoned, since a LocalCluster has one process: a worker of a cluster never runs main.
topology: {main: cases.staticfrommain.Topo, jars: [case.jar, lib/*]}
expect: [{finding: static-not-shipped, at: it}, {at: sink, tuples: [nowhere]}]
