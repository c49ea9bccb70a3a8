topology: {main: shop.Shop, maven: ../../../pom.xml}
spouts:
  source:
    values:
      - - !java {class: shop.Order, args: [7, lamp]}
        - !java {class: shop.Notes, args: [{tag: [red]}]}
        - !long 10
      - - !java {class: shop.Order, args: [8, desk, NEW, [1, 2]]}
        - !java {class: shop.Notes, properties: {author: bob}, calls: [{add: [tag, blue]}]}
        - !java {class: java.lang.Long, factory: parseLong, args: "20"}
  others:
    fields: [value]
    values:
      - !java {class: shop.Order.Status, args: PAID}
      - !java {class: "byte[]", args: hi}
      - !java {class: java.time.Instant, factory: parse, args: 2024-01-01T00:00:00Z}
      - !java {class: java.math.BigDecimal, args: [1.5]}
bolts:
  sink: {inputs: others}
faults:
  - {at: store, do: fail, when: input.order.id == 8, nth: 2}
expect:
  - {at: price, every: 'input.order.status == "NEW" && input.notes.entries.tag.len() == 1'}
  - at: store
    tuples:
      - [!java {class: shop.Order, args: [7, lamp, PAID, []]}, nobody wrote red]
      - [{id: 8, item: desk, status: PAID, parts: [1, 2]}, bob wrote blue]
  - {at: sink, tuples: [PAID, [[104, 105]], "2024-01-01T00:00:00Z", 1.5]}
