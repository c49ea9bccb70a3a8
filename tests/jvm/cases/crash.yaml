# The worker dies after a commit, under the default in-memory provider: the counts start again.
# Run for real on Storm 2.8.3 as two JVMs, the first one halted, each given its half of the words. The finding is ours.
topology: {main: cases.statecount.Topo, jars: [case.jar, lib/*]}
spouts:
  words:
    values: [[rain], [wind], [rain], {values: [rain], time: 15s}, {values: [wind], time: 15s}]
faults:
  - {at: count, do: crash, time: 5s}
until: {time: 25s}
expect:
  - {at: sink, stream: default, tuples: [[rain, 1], [wind, 1], [rain, 2], [rain, 1], [wind, 1]]}
  - {at: words, acked: 5, failed: 0}
  - {finding: state-not-durable, at: count}
