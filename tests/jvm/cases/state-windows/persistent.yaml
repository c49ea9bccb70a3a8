# A persistent window is in the store, so tuples that were acked before a death are summed after it. Reasoned from Storm's source.
topology:
  main: cases.statewindows.Topo
  jars: [case.jar, lib/*]
  args: [persistent]
  env:   # Storm's own window classes need these, on a cluster too
    JDK_JAVA_OPTIONS: --add-opens=java.base/java.util.concurrent.atomic=ALL-UNNAMED --add-opens=java.base/java.util.concurrent.locks=ALL-UNNAMED --add-opens=java.base/java.util.concurrent=ALL-UNNAMED --add-opens=java.base/java.util=ALL-UNNAMED
config: {topology.state.provider: org.apache.storm.redis.state.RedisKeyValueStateProvider}
spouts:
  numbers:
    values: [1, 2, 3, 4, {values: [5], time: 15s}, {values: [6], time: 15s}]
faults:
  - {at: sum, do: crash, time: 5s}
expect:
  - {at: sink, tuples: [6, 21]}
  - {at: numbers, acked: 6, failed: 0}
  - {status: drained}
