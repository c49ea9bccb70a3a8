description: Just below saturation, with calls of uneven length.
config: {topology.max.spout.pending: 200}
spouts:
  orders: {fields: [key], values: [1, 2, 3, 4], rate: 80}
bolts:
  enrich: {inputs: [orders], parallelism: 4, latency: [20ms, 60ms], fields: [key]}
  store: {inputs: [enrich], parallelism: 2, latency: 10ms}
