# Reasoned: the JVM has each thread wait until the class is initialized.
topology: {main: cases.slowinitializers.Topo, jars: [case.jar, lib/*]}
bolts: {it: {parallelism: 2}}
until: {time: 2s}
expect: [{at: sink, tuples: [28, 28]}]
