# Reasoned from KafkaSpout's source: the commit stays before the record that always fails, and 5 uncommitted offsets stop the spout.
topology: {main: cases.kafkaspout.Topo, args: ["127.0.0.1:1", "1000"], jars: [case.jar, lib/*]}
kafka:
  topics:
    words: {generate: {count: 20, values: '["k", if n == 2 { "poison" } else { "w" + n }]'}}
    loud: {}
until: {time: 8s}
expect:
  - {topic: loud, tuples: [[k, W0], [k, W1], [k, W3], [k, W4], [k, W5], [k, W6]]}
  - {topic: words, group: shouters, lag: 18}
  - {finding: endless-replay, no_finding: lost-message}
