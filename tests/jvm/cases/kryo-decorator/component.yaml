# Run on Storm 2.8.3: one component's decorator served every worker.
topology: {main: cases.kryodecorator.Topo, args: [component], jars: [case.jar, lib/*]}
expect: [{at: sink, tuples: ["TreeMap {a=ant by itself, b=bee by itself}", "TreeMap {a=ant by decorator, b=bee by decorator}"]}]
