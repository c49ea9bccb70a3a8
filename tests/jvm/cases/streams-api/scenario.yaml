# Run on Storm 2.8.3: two windows gave these sums.
topology: {main: cases.streamsapi.Topo, jars: [case.jar, lib/*]}
until: {time: 5s}
expect:
  - {at: bolt1, tuples: [[odd, 4], [even, 6], [odd, 12], [even, 14]]}
