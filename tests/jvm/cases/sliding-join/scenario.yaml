# Run on Storm 2.8.3: each pair but the last was joined in two windows.
topology: {main: cases.slidingjoin.Topo, jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {finding: window-repeats, at: join}
  - {at: sink, tuples: [[order 0, 0], [order 0, 0], [order 1, 10], [order 1, 10], [order 2, 20], [order 2, 20], [order 3, 30]]}
