# Run on Storm 2.8.3: with each record noted before its emit, all 20 came.
topology: {main: cases.ackinsideemit.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {at: sink, count: 20}
