# Reasoned, since a LocalCluster has one process: a new worker starts with new static fields.
topology: {main: cases.staticfields.Topo, jars: [case.jar, lib/*]}
faults: [{at: stamp, do: crash, time: 2s}]
until: {time: 20s}
expect: [{at: sink, tuples: [1, 2, 3, 1, 2, 3]}]
