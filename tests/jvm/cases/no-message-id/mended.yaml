# Run on Storm 2.8.3: with message ids, job 3 failed once and was sent again, and all four were acked.
topology: {main: cases.nomessageid.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {at: sink, tuples: [1, 2, 3, 4]}
  - {at: jobs, acked: 4, failed: 1}
