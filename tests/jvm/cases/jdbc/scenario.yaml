# Reasoned: each worker is a new JVM, whose DriverManager finds the driver once.
topology: {main: cases.jdbc.Topo, jars: [case.jar, lib/*, driver]}
faults: [{at: it, do: crash, time: 1s}]
expect: [{at: sink, tuples: ["jdbc:stub of 1"]}]
