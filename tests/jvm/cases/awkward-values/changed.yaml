# Reasoned: `hashtags` is no cached hash.
topology: {main: cases.awkwardvalues.Topo, args: [changed], jars: [case.jar, lib/*]}
expect: [{finding: changed-after-emit, at: it}]
