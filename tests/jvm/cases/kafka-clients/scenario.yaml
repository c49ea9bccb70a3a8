# Run on Kafka 3.9.0: these rows are what the suite saw on a real broker. tests/conformance/kafka/run checks that again.
topology: {main: cases.kafkaclients.Topo, jars: [case.jar, lib/*]}
kafka:
  topics:
    outage: {}
faults:
  - {topic: outage, do: outage, time: 120s, for: 20s}
until: {time: 150s}
expect:
  - at: sink
    tuples:
      - [partitioning, '2 | 5 | 0 | 4 | 1 | 4 | 5 | unkeyed in 1 | 6 | 7']
      - [record-contents, '1 | 4000000000000 | 3 | -1 | key | null | 1 | 4000000000000 | CreateTime | -1 | x1 | false']
      - [callbacks, 'false | true | [kafka-producer-network-thread | mine, 1] | true | IllegalStateException']
      - [refused-sends, 'RecordTooLargeException | -1 | later RecordTooLargeException | later TimeoutException | later InvalidTopicException | ConfigException | SerializationException | KafkaException']
      - [on-demand, '[] | on-demand-0@0 | 1 | true']
      - [admin, 'later TopicExistsException | later UnknownTopicOrPartitionException | true | 2 | 0 | 3 | 0 | -1 | {admin-0=2}']
      - [starting-points, '0 | 3 | NoOffsetForPartitionException | {starting-points-0=null} | {"id":7} | [b, c]']
      - [seeking, '[a, b] | 2 | OptionalLong[1] | [b, c] | 0 | 3 | 99 | [a, b] | OffsetOutOfRangeException | {seeking-0=0} | {seeking-0=3}']
      - [times, '1 | 10 | {times-0=null}']
      - [pausing, '0 | true | [pausing-0] | [a] | []']
      - [waiting, '1 | true | ConcurrentModificationException | WakeupException | InterruptException | true']
      - [commits, '1 | returned | 2 | none | true | OffsetMetadataTooLarge | 2']
      - [automatic-commits, '{automatic-commits-0=null} | 1 | [b, c] | 3']
      - [unreadable, '[808464433] | RecordDeserializationException | 1 | [808464434]']
      - [misuse, 'IllegalStateException | IllegalStateException | IllegalStateException | IllegalStateException | IllegalArgumentException | TimeoutException | IllegalStateException | IllegalStateException | InvalidGroupIdException | ConfigException']
      - [rebalancing, 'assigned 4 | [a] | true | [rebalancing] | revoked 4 | assigned 2 | [[0, 1], [2, 3]] | CommitFailedException | revoked 2 | assigned 4 | revoked 4 | []']
      - [slow-member, 'assigned 1 | CommitFailedException | lost 1 | assigned 1 | [a] | revoked 1']
      - [outage, '[before] | TimeoutException | later TimeoutException | later TimeoutException | 0 | 1 | 1 | TimeoutException | TimeoutException | false | 1 | [during]']
