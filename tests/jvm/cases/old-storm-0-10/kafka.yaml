# The old KafkaSpout is never opened once it is overridden. Reasoned.
topology: {main: cases.oldstorm010.Topo, args: [kafka], jars: [case.jar, lib/*]}
spouts:
  words: {values: [[sleet]]}
expect:
  - {at: sink, tuples: [[words, sleet, 5]]}
