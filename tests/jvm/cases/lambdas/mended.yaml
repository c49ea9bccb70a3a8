# Run on Storm 2.8.3: all three came. Without a fail, ids are not missed.
topology: {main: cases.lambdas.Topo, args: [mended], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [10, 20, 30]}]
