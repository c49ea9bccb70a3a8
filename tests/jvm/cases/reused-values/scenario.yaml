# Run on Storm 2.8.3: the sink got three, three, three from the reused list, and one, two, three from the copies.
topology: {main: cases.reusedvalues.Topo, jars: [case.jar, lib/*]}
expect:
  - {finding: changed-after-emit, at: split}
  - {no_finding: changed-after-emit, at: careful}
  - {at: sink, from: careful, tuples: [one, two, three]}
