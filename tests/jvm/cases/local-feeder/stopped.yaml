# Without `run_main`, main stops at its submission and feeds nothing.
topology: {main: cases.localfeeder.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, count: 0}
