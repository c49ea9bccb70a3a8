# Two diamonds and a `partitionBy` before a persist, beside a second persist: in 2014 such batches never committed
# (apache/storm#4323). Real Storm 2.8.3 commits them, in this and six like shapes, so there is no fault to name. The stores throw on
# a wrong number of rows.
topology: {main: cases.tridentdiamond.Topo, jars: [case.jar, lib/*]}
until: {time: 10s}
expect:
  - {at: $mastercoord-bg0, acked: {min: 4}, failed: 0}   # a batch is two messages: its data and its commit
