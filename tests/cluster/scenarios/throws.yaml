name: throws
description: A bolt that throws on its second tuple.
spouts:
  numbers:
    fields: [n]
    values: [[1], [2]]
bolts:
  picky:
    inputs: [numbers]
    script: if input.n == 2 { throw "two is too many"; }
