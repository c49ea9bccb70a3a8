# Run on Storm 2.8.3: with a short poll, it heard of all four.
topology: {main: cases.spoutonaqueue.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 12s}
expect:
  - {at: sink, tuples: [0, 1, 2, 3]}
  - {at: feed, acked: 4, complete_latency: {max: 400ms}}
