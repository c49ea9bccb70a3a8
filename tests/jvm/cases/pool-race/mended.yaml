# Run on Storm 2.8.3: with `merge`, no count was lost. seeds.rs looks for the race without it.
topology: {main: cases.poolrace.Topo, args: [mended], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [1, 2, 3, 4, 5, 6]}]
