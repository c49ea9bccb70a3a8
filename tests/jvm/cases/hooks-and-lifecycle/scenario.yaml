# Run on Storm 2.8.3, paused and resumed by main: the spout, both hooks and the grouping got these calls.
topology: {main: cases.hooksandlifecycle.Topo, jars: [case.jar, lib/*]}
faults: [{at: feed, do: deactivate, time: 5s, for: 3s}]
until: {time: 12s}
expect:
  - at: sink
    tuples:
      - done
      - grouping = prepare refreshLoad
      - spout = credentials open activate ack deactivate activate
      - task hook = prepare emit[done] ack executed
      - worker = hook-start bolt-prepare
