name: timeout-reset
description: Resetting the timeout keeps a message alive; other progress does not.
runtimes: [storm]
config: {topology.message.timeout.secs: 6}
spouts:
  renewed:
    fields: [v]
    retries: 0
    values: [[hold], {values: [reset], time: 9s}, {values: [release], time: 15s}]
  neglected:
    fields: [v]
    retries: 0
    values: [[hold], {values: [release], time: 15s}]
bolts:
  keeps_renewed:
    inputs: [renewed]
    acking: manual
    state: {held: []}
    script: &holder |
      if input.v == "hold" {
        state.held.push(input);
      } else {
        for t in state.held { if input.v == "reset" { reset_timeout(t); } else { ack(t); } }
        ack(input);
      }
  keeps_neglected: {inputs: [neglected], acking: manual, state: {held: []}, script: *holder}
