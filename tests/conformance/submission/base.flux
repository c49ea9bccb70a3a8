name: base
config:
  topology.workers: 1
components:
  - id: word
    className: java.lang.String
    constructorArgs: [word]
  - id: list
    className: java.util.ArrayList
    configMethods:
      - {name: add, args: [ref: word]}
spouts:
  - id: words
    className: org.apache.storm.testing.TestWordSpout
    parallelism: 2
bolts:
  - id: split
    className: org.apache.storm.flux.wrappers.bolts.FluxShellBolt
    constructorArgs: [[splitter], [part]]
    configMethods:
      - {name: addComponentConfig, args: [a, 1]}
streams:
  - from: words
    to: split
    grouping:
      type: FIELDS
      args: [word]
