description: One key is most of the input, and more than one executor can take.
config: {topology.max.spout.pending: 50}
spouts:
  orders: {fields: [key], values: [1, 1, 1, 1, 1, 2, 3, 4], rate: 80}
bolts:
  enrich: {inputs: [{from: orders, grouping: fields, fields: [key]}], parallelism: 4, latency: 40ms, fields: [key]}
  store: {inputs: [enrich], parallelism: 2, latency: 10ms}
