# Run on Storm 2.8.3: record 1 failed without end.
topology: {main: cases.replaywithnewids.Topo, jars: [case.jar, lib/*]}
until: {steps: 3000}
expect:
  - {finding: endless-replay, at: it}
  - {at: feed, acked: 2, failed: {min: 20}}
