# Reasoned: a serializer may wait. The scenario's setting beats main's.
topology: {main: cases.seededparts.Topo, jars: [case.jar, lib/*]}
config: {overridden: fixed}
expect: [{at: sink, count: 20}, {at: sink, every: 'input.saw.contains(", fixed, ")'}]
