# Reasoned: a killed process runs no more code, and the next one starts with no default handler of the user's.
topology: {main: cases.processstate.Topo, jars: [case.jar, lib/*]}
faults: [{at: it, do: crash, time: 1s}]
expect: [{at: sink, tuples: ["false true null"]}]
