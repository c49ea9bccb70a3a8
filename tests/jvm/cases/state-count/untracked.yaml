# No ack waits for the checkpoint that covers these rows, but the run does.
topology: {main: cases.statecount.Topo, jars: [case.jar, lib/*]}
spouts:
  words:
    values: [{values: [rain], time: 5500ms}]
    reliable: false
expect:
  - {at: sink, tuples: [[rain, 1]]}
  - {status: drained, time: {min: 6s, max: 8s}}
