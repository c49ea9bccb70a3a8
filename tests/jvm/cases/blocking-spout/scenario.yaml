# Run on Storm 2.8.3: nextTuple waits for a page, so each ack but the first came 2 s late (apache/stormcrawler#10).
topology: {main: cases.blockingspout.Topo, jars: [case.jar, lib/*]}
until: {time: 9s}
expect:
  - {finding: blocking-spout, at: urls}
  - {at: sink, count: {min: 4, max: 6}}
  - {at: urls, complete_latency: {min: 1s}}
