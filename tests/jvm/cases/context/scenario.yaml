# Run on Storm 2.8.3: these are its tuples. It strips most of its own keys from a component's settings.
topology: {main: cases.context.Topo, jars: [case.jar, lib/*]}
expect:
  - at: sink
    tuples:
      - storm.id = true
      - worker tasks = [-1, 1, 2, 3, 4, 5]
      - executor data = [3, 4]
      - sources = [feed/default]
      - targets = [default]
      - streams = [default]
      - components = [feed, probe, sink]
      - json = true
      - anchors = 1
      - own setting = north
      - own timeout = 30
      - own sample rate = 0.05
      - own subprocess timeout = null
