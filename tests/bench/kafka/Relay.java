import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.kafka.bolt.KafkaBolt;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** From one topic to another, through the stock spout and bolt. */
public final class Relay {
    private Relay() {}

    static class Shout extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values(
                    input.getValueByField("key"),
                    input.getStringByField("value").toUpperCase()));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key", "message"));
        }
    }

    static Properties producer(String servers) {
        Properties settings = new Properties();
        String text = StringSerializer.class.getName();
        settings.putAll(Map.of("bootstrap.servers", servers, "key.serializer", text, "value.serializer", text));
        return settings;
    }

    static StormTopology topology(String servers, String from, String to) {
        var spout = KafkaSpoutConfig.builder(servers, from)
                .setProp("group.id", from)
                .setOffsetCommitPeriodMs(1000);
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("read", new KafkaSpout<>(spout.build()));
        builder.setBolt("shout", new Shout(), 2).shuffleGrouping("read");
        builder.setBolt(
                        "write",
                        new KafkaBolt<String, String>()
                                .withProducerProperties(producer(servers))
                                .withTopicSelector(to))
                .shuffleGrouping("shout");
        return builder.createTopology();
    }

    static Config config() {
        Config config = new Config();
        config.setMaxSpoutPending(1000);
        return config;
    }

    public static void main(String[] args) throws Exception {
        StormSubmitter.submitTopology("relay", config(), topology("127.0.0.1:1", "in", "out"));
    }
}
