description: A Java topology whose own objects pass through a script on their way.
topology: {main: Visits, jars: [visits.jar]}
bolts:
  forward:
    script: emit([input.page]);
  totals:
    inputs: [count]
until: {time: 3s}
expect:
  - {at: totals, count: 7}
