# Reasoned: three seconds after this epoch it is the next year.
topology: {main: cases.javatime.Topo, jars: [case.jar, lib/*]}
epoch: 2030-12-31T23:59:58Z
config: {shows.date: true}
expect: [{at: sink, contains: [date = 2031-01-01 2031]}]
