# Run on Storm 2.8.3: bolts that hold tuples for a Timer, a scheduled executor and a tick acked all three after 3.3 s.
topology: {main: cases.ackslater.Topo, jars: [case.jar, lib/*]}
expect:
  - {at: feed, acked: 3, failed: 0, complete_latency: {min: 2990ms, max: 3700ms}}
  - {at: sink, from: timer, count: 3}
  - {at: sink, from: scheduler, count: 3}
  - {at: sink, from: tick, count: 3}
