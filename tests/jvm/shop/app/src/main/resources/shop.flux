name: shop
spouts:
  - {id: source, className: shop.Shop$Source}
bolts:
  - {id: price, className: shop.Shop$Price}
streams:
  - {from: source, to: price, grouping: {type: SHUFFLE}}
