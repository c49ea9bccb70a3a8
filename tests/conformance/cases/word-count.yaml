name: word-count
description: "A word count: the same counts everywhere, and each system's own task ids."
runtimes: [storm, jstorm, flink]
spouts:
  source:
    parallelism: 2
    fields: [sentence]
    values: [[my dog has fleas], [the dog ate my homework]]
bolts:
  tokenizer: {parallelism: 2, inputs: [source], fields: [word], use: split, with: {field: sentence}}
  counter:
    parallelism: 2
    inputs: [{from: tokenizer, grouping: fields, fields: [word]}]
    fields: [word, count]
    use: count
    with: {by: [word]}
  sink: {parallelism: 2, inputs: [counter]}
