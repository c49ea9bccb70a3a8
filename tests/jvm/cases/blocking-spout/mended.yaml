# Run on Storm 2.8.3: when nextTuple returns at once, a page came every 2 s, and its ack within 2 ms.
topology: {main: cases.blockingspout.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 9s}
expect:
  - {at: sink, count: 5}
  - {at: urls, acked: 5, complete_latency: {max: 500ms}}
