name: component-settings
description: Storm drops most of its own keys from a component's settings, and JStorm none.
runtimes: [storm, jstorm]
config:
  topology.stats.sample.rate: 0.5
  topology.subprocess.timeout.secs: 40
  topology.producer.batch.size: 1
  topology.state.checkpoint.interval.ms: 2000
  storm.zookeeper.retry.times: 4
  topology.max.spout.pending: 7
  topology.of.my.own: shared
spouts:
  keys:
    fields: [v]
    values:
      - [topology.stats.sample.rate]
      - [topology.subprocess.timeout.secs]
      - [topology.producer.batch.size]
      - [topology.state.checkpoint.interval.ms]
      - [storm.zookeeper.retry.times]
      - [topology.max.spout.pending]
      - [topology.of.my.own]
bolts:
  reader:
    config:
      topology.stats.sample.rate: 0.25
      topology.subprocess.timeout.secs: 50
      topology.producer.batch.size: 8
      topology.state.checkpoint.interval.ms: 3000
      storm.zookeeper.retry.times: 6
      topology.max.spout.pending: 9
      topology.of.my.own: own
    inputs: [keys]
    fields: [key, value]
    script: emit([input.v, config[input.v]]);
  sink: {inputs: [reader]}
