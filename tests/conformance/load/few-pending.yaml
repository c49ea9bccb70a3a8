description: The pending limit leaves the bolts idle.
config: {topology.max.spout.pending: 2}
spouts:
  orders: {fields: [key], values: [1, 2, 3, 4], rate: 80}
bolts:
  enrich: {inputs: [orders], parallelism: 4, latency: 40ms, fields: [key]}
  store: {inputs: [enrich], parallelism: 2, latency: 10ms}
