# Run on Storm 2.8.3: it added its default slide of one, and refused a window of 4 with a pending limit of 3.
topology: {main: cases.windowdefaultslide.Topo, jars: [case.jar, lib/*]}
until: {time: 3s}
expect:
  - {finding: window-exceeds-timeout, at: last}
  - {finding: component-error, at: last}
