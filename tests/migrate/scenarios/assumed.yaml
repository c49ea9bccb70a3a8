name: assumed
spouts:
  orders: {fields: [order], values: [1, 2, 3]}
bolts:
  enrich: {inputs: [orders], fields: [order], class: com.acme.Enrich}
  store: {inputs: [enrich]}
  audit: {inputs: [orders]}
