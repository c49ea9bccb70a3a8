# Trident's old emitters take one partition at a time, and have a method of their own for a replay. Run on 0.10.2.
topology: {main: cases.oldstorm010.Batches, jars: [case.jar, lib/*]}
until: {time: 10s}
expect:
  - {at: $mastercoord-bg0, failed: 1}
  - {at: b-0, stream: s1, count: 6}
  - {at: b-0, stream: s1, every: 'input.record in ["a0", "b0", "a1", "b1", "a1 again", "b1 again"]'}
