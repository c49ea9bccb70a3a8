# Run on Storm 2.8.3: each way of reading the date moved on by 2 s during a sleep of 2 s.
topology: {main: cases.javatime.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - Calendar = 2
      - Clock = 2
      - InstantSource = 2
      - LocalDateTime = 2
      - Storm = 2
      - ZonedDateTime = 2
      - reference = 2
      - spinning = done after 1 s
  - {at: feed, acked: 1, failed: 0}
