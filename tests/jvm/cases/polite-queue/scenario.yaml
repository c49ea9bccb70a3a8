# Run on Storm 2.8.3: 10 of 24 pages outwaited the timeout in the bolt's own queue (apache/stormcrawler#564).
topology: {main: cases.politequeue.Topo, jars: [case.jar, lib/*]}
until: {time: 40s}
expect:
  - {finding: timeout-in-queue, at: fetch}
  - {no_finding: batch-starved}
  - {no_finding: unacked-tuple}
  - {at: urls, timed_out: {min: 4}}
  - {at: sink, count: {min: 28}}
allow: [duplicate-delivery, timeout-in-queue]
