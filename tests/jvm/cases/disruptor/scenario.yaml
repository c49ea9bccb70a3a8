# Run on Storm 2.8.3: a full ring held its producer back, under each way of waiting.
topology: {main: cases.disruptor.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - BlockingWaitStrategy = [0, 1, 2, 3, 4]
      - SleepingWaitStrategy = [0, 1, 2, 3, 4]
      - YieldingWaitStrategy = [0, 1, 2, 3, 4]
      - BusySpinWaitStrategy = [0, 1, 2, 3, 4]
  - {at: feed, acked: 1, failed: 0}
