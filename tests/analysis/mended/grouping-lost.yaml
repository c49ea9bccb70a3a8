name: grouping-lost
description: With one task, the join needs no grouping.
spouts:
  users:
    fields: [id, name]
    values: [[1, ada], [2, bo], [3, cy], [4, di], [5, ed], [6, flo]]
  ages:
    fields: [id, age]
    values: [[2, 41], [1, 36], [5, 52], [3, 29], [6, 23], [4, 67]]
bolts:
  join:
    inputs:
      - {from: users, grouping: fields, fields: [id]}
      - {from: ages, grouping: fields, fields: [id]}
    fields: [id, name, age]
    use: join
  profiles:
    inputs: [join]
runtimes: [flink, storm, flink2]
expect:
  - {at: profiles, count: 6}
