# Reasoned: local mode interrupts a dead worker's executors and stops its windows' timers.
topology: {main: cases.localdeath.Topo, statics: shared, jars: [case.jar, lib/*]}
faults: [{at: it, do: crash, time: 1s, for: 100ms}]
until: {time: 10s}
expect: [{at: sink, tuples: ["calls 1, windows 1"]}]
