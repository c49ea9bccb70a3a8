# Run on Storm 2.8.3: with one order of locking, it was flushed.
topology: {main: cases.deadlock.Topo, args: [mended], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [flushed]}, {at: feed, acked: 1}]
