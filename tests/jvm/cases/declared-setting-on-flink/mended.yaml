# Reasoned: nothing is lost when the topology has the same value.
topology: {main: cases.declaredsettingonflink.Topo, args: [mended], jars: [case.jar, lib/*]}
runtimes: [flink]
expect: [{at: sink, tuples: [knots]}, {no_finding: flink-config-lost}]
