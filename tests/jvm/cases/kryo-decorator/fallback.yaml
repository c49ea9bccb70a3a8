# Run on Storm 2.8.3: Java's serialization left the transient field empty.
topology: {main: cases.kryodecorator.Topo, args: [fallback], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: ["TreeMap {a=ant by itself, b=bee by itself}", "TreeMap {a=ant by null, b=bee by null}"]}]
