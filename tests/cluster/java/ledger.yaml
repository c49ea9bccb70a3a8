topology: {main: Ledger, jars: [classes]}
config: {flink.checkpoint.interval.ms: 200}
spouts:
  cents: {values: [1, 2, 3, 4, 5, 6, 7], rate: 2}
bolts:
  sums:
    inputs: [sum]
expect:
  - {at: sums, tuples: [1, 3, 6, 10, 15, 21, 28]}
