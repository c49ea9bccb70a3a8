# Run on Storm 2.8.3: every source gave something. seeds.rs checks that the seed decides what.
topology: {main: cases.chance.Topo, jars: [case.jar, lib/*]}
expect: [{at: sink, count: 14}]
