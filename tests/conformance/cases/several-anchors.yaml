name: several-anchors
description: A tuple with three anchors acks or fails all three messages.
runtimes: [storm, jstorm]
spouts:
  good: {fields: [v], values: [[1], [2], [3]], retries: 0}
  bad: {fields: [v], values: [[4], [5], [6]], retries: 0}
bolts:
  good_batch:
    inputs: [good]
    fields: [v]
    acking: manual
    state: {held: []}
    script: &batch |
      state.held.push(input);
      if state.held.len() == 3 {
        emit_anchored(state.held, "default", [input.v]);
        for t in state.held { ack(t); }
        state.held = [];
      }
  bad_batch: {inputs: [bad], fields: [v], acking: manual, state: {held: []}, script: *batch}
  acks: {inputs: [good_batch]}
  fails: {inputs: [bad_batch], latency: 300ms, script: "fail(input);"}
