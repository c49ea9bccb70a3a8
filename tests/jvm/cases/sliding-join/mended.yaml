# Run on Storm 2.8.3: each pair came once.
topology: {main: cases.slidingjoin.Topo, args: [mended], jars: [case.jar, lib/*]}
until: {time: 5s}
expect: [{at: sink, tuples: [[order 0, 0], [order 1, 10], [order 2, 20], [order 3, 30]]}]
