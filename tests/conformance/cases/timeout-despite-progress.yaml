name: timeout-despite-progress
description: A tree that keeps moving still times out.
runtimes: [storm]
config: {topology.message.timeout.secs: 3}
spouts:
  source: {fields: [v], values: [[8]], retries: 0}
bolts:
  countdown:
    inputs: [source, countdown]
    latency: 1s
    fields: [v]
    script: if input.v > 0 { emit([input.v - 1]); }
