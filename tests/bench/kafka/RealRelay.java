import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.storm.LocalCluster;

/** Fills a new topic, and runs the relay on a LocalCluster until all of it is committed. */
public final class RealRelay {
    private RealRelay() {}

    /** The arguments are the servers, the topic and the number of records. */
    public static void main(String[] args) throws Exception {
        String topic = args[1];
        int records = Integer.parseInt(args[2]);
        Admin admin = Admin.create(Map.of("bootstrap.servers", args[0]));
        admin.createTopics(List.of(new NewTopic(topic, 3, (short) 1), new NewTopic(topic + "-out", 1, (short) 1)))
                .all()
                .get();
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(Relay.producer(args[0]))) {
            for (int number = 0; number < records; number++) {
                producer.send(new ProducerRecord<>(topic, "k" + number, "v" + number));
            }
        }
        new LocalCluster().submitTopology("relay", Relay.config(), Relay.topology(args[0], topic, topic + "-out"));
        long deadline = System.currentTimeMillis() + 300_000;
        long committed = 0;
        while (committed < records && System.currentTimeMillis() < deadline) {
            Thread.sleep(100);
            var offsets = admin.listConsumerGroupOffsets(topic)
                    .partitionsToOffsetAndMetadata()
                    .get();
            committed = offsets.values().stream()
                    .mapToLong(OffsetAndMetadata::offset)
                    .sum();
        }
        Runtime.getRuntime().halt(committed == records ? 0 : 1);
    }
}
