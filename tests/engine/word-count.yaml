name: word-count
config:
  topology.max.spout.pending: 100
spouts:
  source:
    parallelism: 2
    fields: [sentence]
    values:
      - [my dog has fleas]
      - [the dog ate my homework]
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
