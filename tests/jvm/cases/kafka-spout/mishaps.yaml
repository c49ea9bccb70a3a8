# Reasoned: through a death and two outages every record gets across, and the run drains once the last is committed.
topology: {main: cases.kafkaspout.Topo, args: ["127.0.0.1:1", "1000"], jars: [case.jar, lib/*]}
config: {topology.workers: 2}
kafka:
  topics:
    words:
      partitions: 3
      rate: 2
      values: [[a, ant], [b, bee], [null, cat], [null, dog], [a, eel], [c, fox], [null, gnu], {values: [d, owl], time: 10m}]
    loud: {partitions: 2}
faults:
  - {at: read, task: 0, do: crash, time: 1200ms}
  - {topic: loud, do: outage, time: 2s, for: 10s}
  - {topic: words, do: outage, time: 9m, for: 2m}
expect:
  - topic: loud
    contains: [[a, ANT], [b, BEE], [null, CAT], [null, DOG], [a, EEL], [c, FOX], [null, GNU], [d, OWL]]
    count: {max: 14}
    every: input.key != "a" || input.partition == 0
  - {topic: words, group: shouters, lag: 0}
  - {status: drained, time: {min: 11m, max: 665s}}
