# Run on Storm 2.8.3: these are its tuples.
topology: {main: cases.directstreams.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, from: it, tuples: ["0 reached [5] and []", "1 reached [6] and []", "2 reached [4] and []"]}
  - at: sink
    from: reader
    tuples: [0 on dealt at 4, 1 on dealt at 5, 2 on dealt at 6, 0 on keyed at 5, 1 on keyed at 6, 2 on keyed at 4]
  - {at: feed, acked: 3, failed: 0}
allow: [no-subscriber]
