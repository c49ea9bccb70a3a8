import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Starts a broker, and prints its address. Once a line comes in, it feeds the topic {@code words},
 * and keeps printing how many records it has sent, how many different ones {@code loud} has, and
 * how many the spout's group has committed. A second line ends the feed.
 */
public final class Topics {
    private Topics() {}

    public static void main(String[] arguments) throws Exception {
        String address = new LoopbackBroker(Path.of(arguments[0])).address;
        Map<String, Object> servers = Map.of("bootstrap.servers", address);
        Admin admin = Admin.create(servers);
        admin.createTopics(List.of(new NewTopic("words", 4, (short) 1), new NewTopic("loud", 1, (short) 1)))
                .all()
                .get();
        var producer = new KafkaProducer<>(servers, new StringSerializer(), new StringSerializer());
        var consumer = new KafkaConsumer<>(servers, new StringDeserializer(), new StringDeserializer());
        consumer.assign(List.of(new TopicPartition("loud", 0)));
        consumer.seekToBeginning(consumer.assignment());
        System.out.println("address " + address);
        System.in.read();
        Set<String> arrived = new HashSet<>();
        long sent = 0;
        long copies = 0;
        while (true) {
            // The spout's low limit on uncommitted offsets lets no more through.
            if (System.in.available() == 0) {
                producer.send(new ProducerRecord<>("words", "k" + sent, "w" + sent++));
            }
            Thread.sleep(100);
            for (var record : consumer.poll(Duration.ofMillis(10))) {
                arrived.add(record.value());
                copies++;
            }
            var offsets = admin.listConsumerGroupOffsets("shouters")
                    .partitionsToOffsetAndMetadata()
                    .get();
            long committed =
                    offsets.values().stream().mapToLong(it -> it.offset()).sum();
            System.out.println("counts " + sent + " " + arrived.size() + " " + committed + " " + copies);
        }
    }
}
