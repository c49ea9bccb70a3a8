spouts:
  s: {file: rows.csv, types: {n: long}, retries: 0}
bolts:
  a: &a {inputs: [s], use: split, with: {field: word}}
  c: {<<: *a, inputs: {from: a, grouping: fields, fields: [word]}, use: count, with: {by: word}}
  j: {inputs: [s, c], use: join, with: {on: word}}
  b: {inputs: [j], use: batch, with: {size: 2}, config: {topology.tick.tuple.freq.secs: 1}}
