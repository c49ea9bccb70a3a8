description: Well below saturation.
config: {topology.max.spout.pending: 200}
spouts:
  orders: {fields: [key], values: [1, 2, 3, 4], rate: 50}
bolts:
  enrich: {inputs: [orders], parallelism: 4, latency: 40ms, fields: [key]}
  store: {inputs: [enrich], parallelism: 2, latency: 10ms}
