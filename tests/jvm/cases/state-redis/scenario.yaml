# The crash of state-count with the Redis provider named: the counts go on, and each seed starts with an empty store.
# Run for real on Storm 2.8.3 and a Redis server as two JVMs, the first one halted, each given its half of the words.
topology: {main: cases.stateredis.Topo, jars: [case.jar, lib/*]}
spouts:
  words:
    values: [[rain], [wind], [rain], {values: [rain], time: 15s}, {values: [wind], time: 15s}]
faults:
  - {at: count, do: crash, time: 5s}
until: {time: 25s}
expect:
  - {at: sink, stream: default, tuples: [[rain, 1], [wind, 1], [rain, 2], [rain, 3], [wind, 2]]}
  - {at: words, acked: 5, failed: 0}
  - {no_finding: state-not-durable}
