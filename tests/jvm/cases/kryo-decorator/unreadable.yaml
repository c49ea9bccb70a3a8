# Run on Storm 2.8.3: the other worker could not make a Word, so the message was never acked.
topology: {main: cases.kryodecorator.Topo, args: [fields], jars: [case.jar, lib/*]}
until: {time: 3s}
expect:
  - {finding: unserializable-value, at: it}
  - {at: feed, acked: 0}
allow: [component-error]
