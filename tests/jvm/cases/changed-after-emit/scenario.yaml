# Run on Storm 2.8.3: `status` read "parsed", although "fetched" was emitted (apache/stormcrawler#164).
topology: {main: cases.changedafteremit.Topo, jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {finding: changed-after-emit, at: parse}
  - {at: sink, tuples: [[page-0, parsed], [page-1, parsed], [page-2, parsed]]}
