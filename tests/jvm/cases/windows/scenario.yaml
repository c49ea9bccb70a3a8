# Run on Storm 2.8.3 without timeouts: it ran the long window, put ticks into the next, and sent the late Tuple.
topology: {main: cases.windows.Topo, jars: [case.jar, lib/*]}
until: {time: 6s}
expect:
  - {at: sink, from: long, tuples: [t1000, t1000 t2000, t1000 t2000 t12000, t1000 t2000 t12000 t3000]}
  - {at: sink, from: ticked, tuples: [tick in window]}
  - {at: sink, from: events, tuples: [t1000 t2000]}
  - {at: sink, from: late, tuples: [tuple of feed at 3000]}
  - {no_finding: window-exceeds-timeout}
