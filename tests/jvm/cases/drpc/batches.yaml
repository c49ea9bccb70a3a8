# Reasoned from CoordinatedBolt's source: a batch bolt's emits are sound without anchors.
topology: {main: cases.drpc.Batches, jars: [case.jar, lib/*]}
drpc: [{function: count, args: a}]
expect:
  - {drpc: count, returns: "1"}
  - {no_finding: unanchored-emit}
