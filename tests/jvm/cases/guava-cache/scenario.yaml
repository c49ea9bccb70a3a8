# Run on Storm 2.8.3: Guava's cache, memoizer and stopwatch followed the clock.
topology: {main: cases.guavacache.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - first = [1, 1]
      - after one = [1, 1]
      - after three = [2, 2]
      - stopwatch = 3
      - removed = [1 EXPIRED]
      - two threads, one load = 3 after 1 s
  - {at: feed, acked: 1, failed: 0}
