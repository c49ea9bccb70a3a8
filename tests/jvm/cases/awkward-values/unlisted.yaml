# Reasoned: within a worker Storm never looks into a value. The sink is replaced, since it would print them.
topology: {main: cases.awkwardvalues.Topo, args: [unlisted], jars: [case.jar, lib/*]}
bolts: {sink: {script: ''}}
expect: [{at: sink, count: 3}, {at: feed, acked: 1}]
