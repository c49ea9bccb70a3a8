# Run on Storm 2.8.3: with the enum registered, all three came.
topology: {main: cases.unregisteredenum.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 3s}
expect:
  - {at: sink, count: 3}
  - {at: urls, acked: 3, failed: 0}
