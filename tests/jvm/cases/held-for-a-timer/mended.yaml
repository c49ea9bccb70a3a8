# Run on Storm 2.8.3: resets from the timer's thread kept the message alive.
topology: {main: cases.heldforatimer.Topo, args: [mended], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [first]}, {at: feed, acked: 1, failed: 0}]
