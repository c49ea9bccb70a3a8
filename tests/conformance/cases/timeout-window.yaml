name: timeout-window
description: Both messages are acked at age 1.5 T. Only the one that saw two rotations has timed out.
runtimes: [storm]
config: {topology.message.timeout.secs: 8}
spouts:
  early:
    fields: [v]
    retries: 0
    values: [{values: [hold], time: 1s}, {values: [release], time: 13s}]
  late:
    fields: [v]
    retries: 0
    values: [{values: [hold], time: 6s}, {values: [release], time: 18s}]
bolts:
  keeps_early:
    inputs: [early]
    acking: manual
    state: {held: []}
    script: &holder |
      if input.v == "hold" {
        state.held.push(input);
      } else {
        for t in state.held { if input.v == "reset" { reset_timeout(t); } else { ack(t); } }
        ack(input);
      }
  keeps_late: {inputs: [late], acking: manual, state: {held: []}, script: *holder}
