# Run on Storm 2.8.3: pools of its own and the common one gave these results.
topology: {main: cases.forkjoin.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - recursive = 7998000
      - parallel stream = 21325334000
      - grouped = {0=30, 1=30, 2=30}
      - eight jobs on four threads = 8 after 2 s
      - failure = NumberFormatException after 1 s
  - {at: feed, acked: 1, failed: 0}
