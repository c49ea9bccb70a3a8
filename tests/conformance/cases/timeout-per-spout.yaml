name: timeout-per-spout
description: A spout's own timeout setting is ignored.
runtimes: [storm]
spouts:
  source:
    config: {topology.message.timeout.secs: 2}
    fields: [v]
    retries: 0
    values: [[hold], {values: [release], time: 8s}]
bolts:
  keeper:
    inputs: [source]
    acking: manual
    state: {held: []}
    script: |
      if input.v == "hold" {
        state.held.push(input);
      } else {
        for t in state.held { if input.v == "reset" { reset_timeout(t); } else { ack(t); } }
        ack(input);
      }
