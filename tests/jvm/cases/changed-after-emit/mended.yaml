# Run on Storm 2.8.3: from a copy, `status` read "fetched" all three times.
topology: {main: cases.changedafteremit.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {at: sink, tuples: [[page-0, fetched], [page-1, fetched], [page-2, fetched]]}
