# JStorm hands a failed message's values back, and calls an emit's callback. Run on 2.2.1.
topology: {main: cases.oldjstorm.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: sink, tuples: [[rain=14], [rain=14], [hail=14]]}
  - {at: words, acked: 3, failed: 1}
