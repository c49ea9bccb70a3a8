name: task-order
description: Task ids of many components, with digits, capitals and ids whose hashes collide (Aa, BB).
runtimes: [storm, jstorm, flink]
spouts:
  orders: {fields: [v], values: [[1]]}
  Users: {parallelism: 2, fields: [v], values: [[2]]}
  9clock: {fields: [v], values: [[3]]}
bolts:
  parser: {inputs: [orders]}
  BB: {inputs: [Users]}
  Aa: {inputs: [9clock]}
  Zebra: {inputs: [orders]}
  _audit: {inputs: [orders]}
  enrich: {parallelism: 2, inputs: [{from: orders, grouping: all}]}
  bolt10: {inputs: [orders]}
  bolt2: {inputs: [orders]}
  write: {inputs: [orders]}
  index-writer: {inputs: [orders]}
  alerts: {inputs: [orders]}
  1st: {inputs: [orders]}
