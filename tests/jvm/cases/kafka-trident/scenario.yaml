# Reasoned: both of Trident's Kafka spouts read every record once, also one that comes after a long silence.
topology: {main: cases.kafkatrident.Topo, jars: [case.jar, lib/*]}
kafka:
  topics:
    words: {partitions: 2, values: [[a, ant], [b, bee], [c, ant], {values: [d, ant], time: 70s}]}
    copies: {}
drpc:
  - {function: count, args: ant, time: 10s}
  - {function: count, args: bee, time: 10s}
  - {function: count, args: cat, time: 10s}
expect:
  - {topic: copies, tuples: [[a, ant], [b, bee], [c, ant], [d, ant]]}
  - {drpc: count, args: ant, returns: [[ant, 2]]}
  - {drpc: count, args: bee, returns: [[bee, 1]]}
  - {drpc: count, args: cat, returns: [[cat, null]]}
  - {status: drained}
