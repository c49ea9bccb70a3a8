# What main throws after it has submitted fails the test.
topology: {main: cases.localfeeder.Topo, jars: [case.jar, lib/*], run_main: true, args: [mismatch]}
expect:
  - {finding: component-error}
  - {at: sink, count: 4}
