name: word-count
description: Splits sentences into words and counts them, with two tasks at every stage.
config:
  topology.max.spout.pending: 100
spouts:
  source:
    parallelism: 2
    fields: [sentence]
    values:
      - [my dog has fleas]
      - [the dog ate my homework]
      - [the cow jumped over the moon]
      - [my cow has no homework]
bolts:
  tokenizer:
    parallelism: 2
    inputs: [source]
    fields: [word, count]
    script: |
      for word in input.sentence.split(" ") { emit([word, 1]); }
  counter:
    parallelism: 2
    inputs:
      - {from: tokenizer, grouping: fields, fields: [word]}
    fields: [word, count]
    use: count
    with: {by: [word]}
  sink:
    parallelism: 2
    inputs: [counter]
runtimes: [storm, jstorm, flink, flink2]
expect:
  - {at: sink, count: 20}
  - {at: sink, contains: [[dog, 2], [the, 3], [my, 3], [moon, 1]]}
  - {at: source, acked: 4, failed: 0, runtime: storm}
