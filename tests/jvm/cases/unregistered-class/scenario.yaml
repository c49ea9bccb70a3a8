# Run on Storm 2.8.3: the emit threw "Class is not registered", although it is Serializable, and the worker died.
topology: {main: cases.unregisteredclass.Topo, jars: [case.jar, lib/*]}
until: {time: 3s}
allow: [component-error]
expect: [{finding: unserializable-value, at: feed}]
