# Run on Storm 2.8.3: threads had these states, locals, interrupts and ends.
topology: {main: cases.plainthreads.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - states = [TIMED_WAITING, WAITING, BLOCKED, WAITING, NEW]
      - join = true after 1 s
      - interrupted = [TERMINATED, NEW] after 0 s
      - own interrupt = InterruptedException after 0 s
      - handler = thrower null inherited
      - second start = IllegalThreadStateException after 0 s
  - {at: feed, acked: 1, failed: 0}
