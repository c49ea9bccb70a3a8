# A Trident word count, queried by DRPC. The second batch fails after it has updated the state; its replay counts nothing twice.
# Run for real on Storm 2.8.3, which also gave the id of the batch coordinator.
topology: {main: cases.tridentwords.Topo, jars: [case.jar, lib/*]}
drpc:
  - {function: count, args: rain, time: 8s}
  - {function: count, args: hail, time: 8s}
  - {function: count, args: wind fog, time: 8s}
  - {function: count, args: snow, time: 8s}
until: {time: 12s}
expect:
  - {drpc: count, args: rain, returns: "[[5]]"}
  - {drpc: count, args: hail, returns: "[[1]]"}
  - {drpc: count, args: wind fog, returns: "[[3]]"}
  - {drpc: count, args: snow, returns: "[[0]]"}
  - {at: $mastercoord-bg0, failed: 1}
