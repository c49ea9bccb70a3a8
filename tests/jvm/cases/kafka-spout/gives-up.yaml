# Reasoned from KafkaSpout's source: a record that has used up its retries is committed as if it had been acked.
topology: {main: cases.kafkaspout.Topo, args: ["127.0.0.1:1", "2"], jars: [case.jar, lib/*]}
kafka:
  topics:
    words: {file: words.csv}
    loud: {}
expect:
  - {topic: loud, tuples: [[a, ANT], [c, CAT]]}
  - {topic: words, group: shouters, lag: 0}
  - {at: read, acked: 2, failed: 3, finding: lost-message}
  - {status: drained, time: {max: 5s}}
