# A stateful windowed bolt keeps a running sum. Run for real on Storm 2.8.3.
topology: {main: cases.statewindows.Topo, jars: [case.jar, lib/*]}
until: {time: 10s}
expect:
  - {at: sink, tuples: [6, 21]}
  - {at: numbers, acked: 3, failed: 0}   # the last window's tuples are acked only as they leave it
