# A main that submits to a LocalCluster of its own, feeds a FeederSpout afterwards, sleeps, feeds again and kills the topology.
# Run for real on Storm 2.8.3, as a plain Java program. The time is reasoned from the two sleeps.
topology: {main: cases.localfeeder.Topo, jars: [case.jar, lib/*], run_main: true}
expect:
  - {at: sink, tuples: [1, 2, 3, 4]}
  - {at: feed, acked: 4, failed: 0}
  - {time: {min: 10s, max: 60s}}
