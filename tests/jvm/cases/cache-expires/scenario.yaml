# Run on Storm 2.8.3 with a minute of 240 ms: a ten-minute cache, asked every four, gave miss, hit, hit, miss, hit.
topology: {main: cases.cacheexpires.Topo, args: ["60000"], jars: [case.jar, lib/*]}
until: {time: 17m}
expect:
  - at: sink
    tuples:
      - [0, miss by date instant millis nanos storm]
      - [4, hit]
      - [8, hit]
      - [12, miss by date instant millis nanos storm]
      - [16, hit]
