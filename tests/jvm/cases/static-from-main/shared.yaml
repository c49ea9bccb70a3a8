# Run on Storm 2.8.3: in local mode the bolt saw main's value.
topology: {main: cases.staticfrommain.Topo, statics: shared, jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [north]}]
