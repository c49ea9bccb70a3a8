# Run on Storm 2.8.3: it failed three times.
topology: {main: cases.replaywithnewids.Topo, args: [mended], jars: [case.jar, lib/*]}
expect: [{at: feed, acked: 2, failed: 3}, {at: sink, tuples: [0, 2]}]
