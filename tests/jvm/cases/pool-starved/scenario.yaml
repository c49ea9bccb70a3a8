# Run on Storm 2.8.3: with one thread, `execute` never returned.
topology: {main: cases.poolstarved.Topo, args: ["1"], jars: [case.jar, lib/*]}
until: {time: 10s}
expect: [{finding: blocked-forever, at: it}, {at: sink, count: 0}, {at: feed, acked: 0}]
