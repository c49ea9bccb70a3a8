# Run on Storm 2.8.3: twelve sleeping tasks were done after 2 s; four jobs of a pool after 1 s, and four after 2 s.
topology: {main: cases.sleepersandpool.Topo, jars: [case.jar, lib/*]}
until: {time: 3s}
expect:
  - {at: sink, from: sleeper, count: 48, contains: [[slept 2 s]], every: 'input.saw in ["awake", "slept 2 s"]'}
  - {at: sink, from: pool, tuples: [1 s, 1 s, 1 s, 1 s, 2 s, 2 s, 2 s, 2 s]}
  - {at: feed, acked: 8, failed: 0, complete_latency: {min: 1490ms, max: 2s}}
