# Run on Storm 2.8.3: timeouts, delays and joins took these times.
topology: {main: cases.completablefutures.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - orTimeout = TimeoutException after 1 s
      - completeOnTimeout = default after 1 s
      - get = TimeoutException after 1 s
      - combine = ab after 2 s
      - compose = ab after 2 s
      - anyOf = quick after 1 s
      - failure = -1 after 1 s
  - {at: feed, acked: 1, failed: 0}
