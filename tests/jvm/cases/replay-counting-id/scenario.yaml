# Run on Storm 2.8.3: two messages were acked, and the third, whose id prints its failures, failed without end.
topology: {main: cases.replaycountingid.Topo, jars: [case.jar, lib/*]}
until: {steps: 3000}
expect:
  - {at: feed, acked: 2, failed: {min: 20}}
  - {finding: endless-replay, at: parse}
