package cases.kafkabyhand;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

public class Topo {
    static final String SERVERS = "127.0.0.1:1";

    /** Leaves its commits to the consumer, which knows nothing of acks. */
    static class Subscriber extends BaseRichSpout {
        final Queue<ConsumerRecord<String, String>> fetched = new ArrayDeque<>();
        transient KafkaConsumer<String, String> consumer;
        SpoutOutputCollector out;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
            Map<String, Object> settings =
                    Map.of("bootstrap.servers", SERVERS, "group.id", "hasty", "auto.offset.reset", "earliest");
            consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
            consumer.subscribe(List.of("jobs", "made-by-main"));
        }

        public void nextTuple() {
            if (fetched.isEmpty()) {
                consumer.poll(Duration.ofMillis(100)).forEach(fetched::add);
            } else {
                ConsumerRecord<String, String> record = fetched.remove();
                out.emit(new Values(record.value()), record.topic() + record.offset());
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("job"));
        }
    }

    public static void main(String[] args) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", SERVERS);
        try (Admin admin = Admin.create(settings);
                var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            admin.createTopics(List.of(new NewTopic("made-by-main", 2, (short) 1)))
                    .all()
                    .get();
            producer.send(new ProducerRecord<>("made-by-main", "greet"));
            if (args.length > 0) {
                producer.initTransactions();
            }
        }
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("jobs", new Subscriber());
        builder.setBolt("work", new cases.Sink()).shuffleGrouping("jobs");
        TopologyBuilder rehearsal = new TopologyBuilder();
        rehearsal.setSpout("unread", new Subscriber());
        StormSubmitter.submitTopology("rehearsal", new Config(), rehearsal.createTopology());
        StormSubmitter.submitTopology("kafka-by-hand", new Config(), builder.createTopology());
    }
}
