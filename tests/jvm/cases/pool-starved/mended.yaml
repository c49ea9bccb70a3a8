# Run on Storm 2.8.3: with two, it did.
topology: {main: cases.poolstarved.Topo, args: ["2"], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [inner]}, {at: feed, acked: 1, complete_latency: {min: 2s, max: 2100ms}}]
