# Reasoned from Storm's source: a failed tree fails its request, and a request whose spout dies or that has none times out.
topology: {main: cases.drpc.Topo, jars: [case.jar, lib/*]}
config: {drpc.request.timeout.secs: 90}
drpc:
  - {function: reverse, args: stressed}
  - {function: reverse, args: refuse}
  - {function: nobody}
  - {function: reverse, args: doomed, time: 10s}
  - {function: reverse, args: waits, time: 12s}
faults:
  - {at: bolt0, do: crash, when: input.args == "doomed"}
expect:
  - {drpc: reverse, args: stressed, returns: desserts}
  - {drpc: reverse, args: refuse, error: failed}
  - {drpc: nobody, error: timeout}
  - {drpc: reverse, args: doomed, error: timeout}
  - {drpc: reverse, args: waits, returns: stiaw}
  - {status: drained}
