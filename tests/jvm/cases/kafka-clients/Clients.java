package cases.kafkaclients;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** What one check works with: a topic and a group of its own name, and what it has seen so far. */
public final class Clients implements AutoCloseable {
    static final Duration BRIEFLY = Duration.ofMillis(100);

    public interface Action {
        void run() throws Exception;
    }

    final String topic;
    final TopicPartition first;
    final Admin admin;
    final List<String> seen = new ArrayList<>();

    private final String servers;
    private final List<AutoCloseable> open = new ArrayList<>();

    Clients(String servers, String name) {
        this.servers = servers;
        topic = name;
        first = new TopicPartition(name, 0);
        admin = Admin.create(settings());
        open.add(admin);
    }

    /** The arguments are keys and values in turn. */
    Map<String, Object> settings(Object... more) {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", servers));
        for (int index = 0; index < more.length; index += 2) {
            settings.put((String) more[index], more[index + 1]);
        }
        return settings;
    }

    /** Creates the topic, and writes these values to its first partition. */
    void create(int partitions, String... values) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
                .all()
                .get();
        KafkaProducer<String, String> producer = producer();
        for (String value : values) {
            producer.send(new ProducerRecord<>(topic, 0, null, value)).get();
        }
    }

    KafkaProducer<String, String> producer(Object... more) {
        var producer = new KafkaProducer<>(settings(more), new StringSerializer(), new StringSerializer());
        open.add(producer);
        return producer;
    }

    KafkaConsumer<String, String> consumer(Object... more) {
        Map<String, Object> settings =
                settings("group.id", topic, "enable.auto.commit", false, "auto.offset.reset", "earliest");
        settings.putAll(settings(more));
        var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        open.add(consumer);
        return consumer;
    }

    KafkaConsumer<String, String> assigned(Object... more) {
        KafkaConsumer<String, String> consumer = consumer(more);
        consumer.assign(List.of(first));
        return consumer;
    }

    /** Polls until so many records have come. */
    static <V> List<ConsumerRecord<String, V>> records(KafkaConsumer<String, V> consumer, int count) throws Exception {
        List<ConsumerRecord<String, V>> records = new ArrayList<>();
        until(() -> records.size() >= count, () -> consumer.poll(BRIEFLY).forEach(records::add));
        return records;
    }

    static <V> List<V> values(KafkaConsumer<String, V> consumer, int count) throws Exception {
        return records(consumer, count).stream().map(ConsumerRecord::value).toList();
    }

    static void until(Callable<Boolean> isDone, Action step) throws Exception {
        for (long end = System.currentTimeMillis() + 60_000; !isDone.call(); step.run()) {
            if (System.currentTimeMillis() > end) {
                throw new IllegalStateException("it took a minute");
            }
        }
    }

    static List<Integer> numbers(Collection<TopicPartition> partitions) {
        return partitions.stream().map(TopicPartition::partition).sorted().toList();
    }

    void see(Object... things) {
        for (Object thing : things) {
            seen.add(String.valueOf(thing));
        }
    }

    void seeFailure(Action action) {
        try {
            action.run();
            see("no failure");
        } catch (ExecutionException failed) {
            see("later " + nameOf(failed.getCause()));
        } catch (Exception thrown) {
            see(nameOf(thrown));
        }
    }

    static String nameOf(Throwable error) {
        return error == null ? "none" : error.getClass().getSimpleName();
    }

    @Override
    public void close() throws Exception {
        for (AutoCloseable client : open) {
            client.close();
        }
    }
}
