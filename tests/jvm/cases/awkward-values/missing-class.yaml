# Reasoned: SerializationFactory throws at the first tuple for another worker, whatever its values.
topology: {main: cases.awkwardvalues.Topo, args: [plain], jars: [case.jar, lib/*]}
config: {topology.workers: 2, topology.kryo.register: [com.acme.Gone]}
until: {time: 3s}
allow: [component-error]
expect: [{finding: unserializable-value}, {at: sink, count: 0}]
