package cases.kafkatrident;

import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.kafka.spout.FirstPollOffsetStrategy;
import org.apache.storm.kafka.spout.trident.KafkaTridentSpoutConfig;
import org.apache.storm.kafka.spout.trident.KafkaTridentSpoutOpaque;
import org.apache.storm.kafka.spout.trident.KafkaTridentSpoutTransactional;
import org.apache.storm.kafka.trident.TridentKafkaStateFactory;
import org.apache.storm.kafka.trident.TridentKafkaStateUpdater;
import org.apache.storm.kafka.trident.mapper.FieldNameBasedTupleToKafkaMapper;
import org.apache.storm.kafka.trident.selector.DefaultTopicSelector;
import org.apache.storm.trident.Stream;
import org.apache.storm.trident.TridentState;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.builtin.Count;
import org.apache.storm.trident.operation.builtin.MapGet;
import org.apache.storm.trident.testing.MemoryMapState;
import org.apache.storm.tuple.Fields;

/** Copies a topic with the opaque spout, and counts it with the transactional one for DRPC. */
public class Topo {
    static final String SERVERS = "127.0.0.1:1";

    static KafkaTridentSpoutConfig<String, String> words() {
        return KafkaTridentSpoutConfig.builder(SERVERS, "words")
                .setFirstPollOffsetStrategy(FirstPollOffsetStrategy.UNCOMMITTED_EARLIEST)
                .build();
    }

    public static void main(String[] args) throws Exception {
        Properties producer = new Properties();
        String text = StringSerializer.class.getName();
        producer.putAll(Map.of("bootstrap.servers", SERVERS, "key.serializer", text, "value.serializer", text));
        var copies = new TridentKafkaStateFactory<String, String>()
                .withProducerProperties(producer)
                .withKafkaTopicSelector(new DefaultTopicSelector("copies"))
                .withTridentTupleToKafkaMapper(new FieldNameBasedTupleToKafkaMapper<>("key", "value"));

        TridentTopology topology = new TridentTopology();
        topology.newStream("opaque", new KafkaTridentSpoutOpaque<>(words()))
                .partitionPersist(copies, new Fields("key", "value"), new TridentKafkaStateUpdater<String, String>());
        Stream words = topology.newStream("transactional", new KafkaTridentSpoutTransactional<>(words()));
        TridentState counts = words.groupBy(new Fields("value"))
                .persistentAggregate(new MemoryMapState.Factory(), new Count(), new Fields("count"));
        topology.newDRPCStream("count")
                .groupBy(new Fields("args"))
                .stateQuery(counts, new Fields("args"), new MapGet(), new Fields("count"));
        StormSubmitter.submitTopology("kafka-trident", new Config(), topology.build());
    }
}
