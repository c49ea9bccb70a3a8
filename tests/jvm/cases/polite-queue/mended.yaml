# Run on Storm 2.8.3: with a pending limit of 4, each page was fetched once.
topology: {main: cases.politequeue.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 40s}
expect:
  - {at: urls, acked: 24, failed: 0}
  - {at: sink, count: 24}
