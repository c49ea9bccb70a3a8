# Run on Storm 2.8.3: two tasks that share a static counter gave 1, 2, 3. So must each seed.
topology: {main: cases.staticfields.Topo, jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: [1, 2, 3]}]
