# Reasoned: an equal post fails for ever, although each is another object.
topology: {main: cases.awkwardvalues.Topo, args: [poison], jars: [case.jar, lib/*]}
until: {steps: 500}
expect: [{finding: endless-replay, at: it}]
