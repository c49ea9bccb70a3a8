package cases.kafkaspout;

import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.kafka.bolt.KafkaBolt;
import org.apache.storm.kafka.spout.KafkaSpout;
import org.apache.storm.kafka.spout.KafkaSpoutConfig;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff;
import org.apache.storm.kafka.spout.KafkaSpoutRetryExponentialBackoff.TimeInterval;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** From the topic {@code words} to {@code loud}. The arguments are the servers, and how often a record is retried; a third is another guarantee. */
public class Topo {
    static class Shout extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            String word = input.getStringByField("value");
            if (word.equals("poison")) {
                throw new FailedException("unspeakable");
            }
            out.emit(new Values(input.getValueByField("key"), word.toUpperCase()));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key", "message"));
        }
    }

    public static void main(String[] args) throws Exception {
        TimeInterval pause = TimeInterval.milliSeconds(300);
        var spout = KafkaSpoutConfig.builder(args[0], "words")
                .setProp("group.id", "shouters")
                .setProp("max.poll.records", 1)
                .setMaxUncommittedOffsets(5)
                .setOffsetCommitPeriodMs(1000)
                .setRetry(new KafkaSpoutRetryExponentialBackoff(pause, pause, Integer.parseInt(args[1]), pause));
        if (args.length > 2) {
            spout.setProcessingGuarantee(KafkaSpoutConfig.ProcessingGuarantee.valueOf(args[2]))
                    .setProp("max.poll.records", 500);
        }
        Properties producer = new Properties();
        String text = StringSerializer.class.getName();
        producer.putAll(Map.of("bootstrap.servers", args[0], "key.serializer", text, "value.serializer", text));

        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("read", new KafkaSpout<>(spout.build()), 2);
        builder.setBolt("shout", new Shout()).shuffleGrouping("read");
        builder.setBolt(
                        "write",
                        new KafkaBolt<String, String>()
                                .withProducerProperties(producer)
                                .withTopicSelector("loud"))
                .shuffleGrouping("shout");
        StormSubmitter.submitTopology("kafka-spout", new Config(), builder.createTopology());
    }
}
