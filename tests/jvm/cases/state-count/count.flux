name: count
spouts:
  - {id: words, className: org.apache.storm.testing.TestWordSpout}
bolts:
  - {id: count, className: cases.statecount.Topo$Count}
  - {id: sink, className: cases.Sink}
streams:
  - {from: words, to: count, grouping: {type: FIELDS, args: [word]}}
  - {from: count, to: sink, grouping: {type: SHUFFLE}}
