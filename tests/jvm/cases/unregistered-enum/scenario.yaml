# Run on Storm 2.8.3: the first emit threw "Class is not registered", and nothing arrived (apache/stormcrawler#924).
topology: {main: cases.unregisteredenum.Topo, jars: [case.jar, lib/*]}
until: {time: 3s}
expect:
  - {finding: unserializable-value, at: fetch}
  - {at: sink, count: 0}
allow: [{finding: component-error, at: fetch}]
