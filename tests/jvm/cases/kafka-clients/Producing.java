package cases.kafkaclients;

import static cases.kafkaclients.Clients.nameOf;
import static cases.kafkaclients.Clients.records;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.serialization.StringSerializer;

/** Checks of the producer and the admin client. */
public final class Producing {
    private Producing() {}

    public static final class Last implements Partitioner {
        public int partition(String topic, Object key, byte[] keyBytes, Object value, byte[] bytes, Cluster cluster) {
            return cluster.partitionsForTopic(topic).size() - 1;
        }

        public void configure(Map<String, ?> settings) {}

        public void close() {}
    }

    static void partitioning(Clients it) throws Exception {
        it.create(7);
        var producer = it.producer();
        for (String key : List.of("", "a", "k1", "abc", "four", "fiver", "éléphant")) {
            it.see(producer.send(new ProducerRecord<>(it.topic, key, "v")).get().partition());
        }
        List<Integer> unkeyed = new ArrayList<>();
        for (int sent = 0; sent < 10; sent++) {
            unkeyed.add(producer.send(new ProducerRecord<>(it.topic, "v")).get().partition());
        }
        it.see("unkeyed in " + unkeyed.stream().distinct().count());
        it.see(it.producer("partitioner.class", Last.class)
                .send(new ProducerRecord<>(it.topic, "a", "v"))
                .get()
                .partition());
        it.see(producer.partitionsFor(it.topic).size());
    }

    static void recordContents(Clients it) throws Exception {
        it.create(1, "first");
        var sent = new ProducerRecord<String, String>(it.topic, 0, 4_000_000_000_000L, "key", null);
        sent.headers().add("trace", "x1".getBytes(StandardCharsets.UTF_8));
        RecordMetadata where = it.producer().send(sent).get();
        it.see(where.offset(), where.timestamp(), where.serializedKeySize(), where.serializedValueSize());
        var read = records(it.assigned(), 2).get(1);
        it.see(
                read.key(),
                read.value(),
                read.offset(),
                read.timestamp(),
                read.timestampType(),
                read.serializedValueSize());
        it.see(new String(read.headers().lastHeader("trace").value(), StandardCharsets.UTF_8));
        it.see(it.producer("acks", "0")
                .send(new ProducerRecord<>(it.topic, "v"))
                .get()
                .hasOffset());
    }

    static void callbacks(Clients it) throws Exception {
        it.create(1);
        var producer = it.producer("client.id", "mine", "linger.ms", 20_000, "delivery.timeout.ms", 120_000);
        List<Object> heard = Collections.synchronizedList(new ArrayList<>());
        producer.send(new ProducerRecord<>(it.topic, "a"), (where, error) -> {
            heard.add(Thread.currentThread().getName());
            throw new IllegalStateException("only logged");
        });
        Future<RecordMetadata> second =
                producer.send(new ProducerRecord<>(it.topic, "b"), (where, error) -> heard.add(where.offset()));
        Thread.sleep(300);
        it.see(second.isDone());
        producer.flush();
        it.see(second.isDone(), heard);
        Future<RecordMetadata> third = producer.send(new ProducerRecord<>(it.topic, "c"));
        producer.close();
        it.see(third.isDone());
        it.seeFailure(() -> producer.send(new ProducerRecord<>(it.topic, "d")));
    }

    static void refusedSends(Clients it) throws Exception {
        it.create(1);
        var producer = it.producer("max.request.size", 1000, "max.block.ms", 1500);
        it.seeFailure(() -> producer.send(
                        new ProducerRecord<>(it.topic, "x".repeat(1000)),
                        (where, error) -> it.see(nameOf(error), where.offset()))
                .get());
        it.seeFailure(
                () -> producer.send(new ProducerRecord<>(it.topic, 5, "k", "v")).get());
        it.seeFailure(
                () -> producer.send(new ProducerRecord<>("no spaces", "v")).get());
        Properties properties = new Properties();
        properties.putAll(it.settings("key.serializer", StringSerializer.class.getName()));
        it.seeFailure(() -> new KafkaProducer<>(properties));
        properties.put("value.serializer", StringSerializer.class);
        try (KafkaProducer<String, Object> untyped = new KafkaProducer<>(properties)) {
            it.seeFailure(() -> untyped.send(new ProducerRecord<>(it.topic, 7)));
        }
        properties.remove("bootstrap.servers");
        it.seeFailure(() -> new KafkaProducer<>(properties));
    }

    static void topicsOnDemand(Clients it) throws Exception {
        it.see(it.consumer("allow.auto.create.topics", false).partitionsFor(it.topic));
        it.see(it.producer().send(new ProducerRecord<>(it.topic, "k", "v")).get());
        var consumer = it.consumer();
        it.see(consumer.partitionsFor(it.topic).size(), consumer.listTopics().containsKey(it.topic));
    }

    static void admin(Clients it) throws Exception {
        it.create(2, "a", "b", "c");
        it.seeFailure(() -> it.admin
                .createTopics(List.of(new NewTopic(it.topic, 1, (short) 1)))
                .all()
                .get());
        it.seeFailure(
                () -> it.admin.describeTopics(List.of("absent")).allTopicNames().get());
        it.see(it.admin.listTopics().names().get().contains(it.topic));
        it.see(it.admin
                .describeTopics(List.of(it.topic))
                .allTopicNames()
                .get()
                .get(it.topic)
                .partitions()
                .size());
        for (OffsetSpec spec : List.of(
                OffsetSpec.earliest(),
                OffsetSpec.latest(),
                OffsetSpec.forTimestamp(1),
                OffsetSpec.forTimestamp(1L << 50))) {
            it.see(it.admin
                    .listOffsets(Map.of(it.first, spec))
                    .partitionResult(it.first)
                    .get()
                    .offset());
        }
        it.assigned().commitSync(Map.of(it.first, new OffsetAndMetadata(2)));
        Map<String, Long> commits = new TreeMap<>();
        it.admin
                .listConsumerGroupOffsets(it.topic)
                .partitionsToOffsetAndMetadata()
                .get()
                .forEach((where, commit) -> commits.put(where.toString(), commit.offset()));
        it.see(commits);
    }
}
