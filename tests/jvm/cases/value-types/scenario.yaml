# Run on Storm 2.8.3: within a worker, each of twelve kinds of value came as it was sent.
topology: {main: cases.valuetypes.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples: [Float 1.5, Short 2, Byte 3, Character x, BigDecimal 9.50, "HashSet [a, b]", "LinkedList [1, 2]", "ArrayList [3, 4]",
             "TreeMap {a=1, b=2}", "HashMap {banana=6, apple=5, pear=4, fig=3}", "String[] [p, q]", "byte[] [1, 2, 3]"]
  - {at: probe, count: 1, every: input.ratio == 1.5}
  - {at: probe, every: input.small + input.tiny == 5}
  - {at: probe, every: input.letter == "x"}
  - {at: probe, every: input.price > 9 && input.price < 10}
  - {at: probe, every: input.tags.len() == 2 && "b" in input.tags}
  - {at: probe, every: "input.linked == [1, 2] && input.plain == [3, 4]"}
  - {at: probe, every: input.tree.b == 2 && input.hash.fig == 3}
  - {at: probe, every: 'input.names == ["p", "q"]'}
  - {at: probe, every: "input.bytes.len() == 3 && input.bytes[2] == 3"}
