# Reasoned from KafkaSpout's source: it commits a poll at once, so a death loses the records that it has yet to emit.
topology: {main: cases.kafkaspout.Topo, args: ["127.0.0.1:1", "0", AT_MOST_ONCE], jars: [case.jar, lib/*]}
kafka:
  topics:
    words: {generate: {count: 200, values: '["k", "w" + n]'}}
    loud: {}
faults: [{at: read, do: crash, nth: 3}]
expect:
  - {topic: words, group: shouters, lag: 0}
  - {topic: loud, count: {max: 3}}
  - {at: read, finding: lost-message}
