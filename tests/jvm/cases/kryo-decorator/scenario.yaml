# Run on Storm 2.8.3: the task in the other worker got what the decorator's serializer made.
topology: {main: cases.kryodecorator.Topo, args: [decorator], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: ["TreeMap {a=ant by itself, b=bee by itself}", "TreeMap {a=ant by decorator, b=bee by decorator}"]}]
