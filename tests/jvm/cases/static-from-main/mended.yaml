# Run on Storm 2.8.3: the settings reached the bolt.
topology: {main: cases.staticfrommain.Topo, args: [mended], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [north]}]
