package cases.oldstorm010;

import backtype.storm.Config;
import backtype.storm.LocalCluster;
import backtype.storm.StormSubmitter;
import backtype.storm.generated.AlreadyAliveException;
import backtype.storm.generated.InvalidTopologyException;
import backtype.storm.spout.MultiScheme;
import backtype.storm.spout.Scheme;
import backtype.storm.spout.SchemeAsMultiScheme;
import backtype.storm.spout.SpoutOutputCollector;
import backtype.storm.task.TopologyContext;
import backtype.storm.topology.BasicOutputCollector;
import backtype.storm.topology.OutputFieldsDeclarer;
import backtype.storm.topology.TopologyBuilder;
import backtype.storm.topology.base.BaseBasicBolt;
import backtype.storm.topology.base.BaseRichSpout;
import backtype.storm.transactional.ITransactionalSpout;
import backtype.storm.transactional.TransactionalTopologyBuilder;
import backtype.storm.tuple.Fields;
import backtype.storm.tuple.Tuple;
import backtype.storm.tuple.Values;
import backtype.storm.utils.Utils;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import storm.kafka.KafkaSpout;

public class Topo {
    static class Text implements Scheme {
        public List<Object> deserialize(byte[] bytes) {
            return new Values(new StringBuilder(new String(bytes, StandardCharsets.UTF_8)));
        }

        public Fields getOutputFields() {
            return new Fields("word");
        }
    }

    static class Words extends BaseRichSpout {
        final MultiScheme scheme = new SchemeAsMultiScheme(new Text());
        final Deque<String> due = new ArrayDeque<>(Arrays.asList("rain", "wind", "rain"));
        SpoutOutputCollector out;

        public void open(Map config, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (!due.isEmpty()) {
                scheme.deserialize(due.remove().getBytes(StandardCharsets.UTF_8))
                        .forEach(values -> out.emit(values, due.size()));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(scheme.getOutputFields());
        }
    }

    /** Its values are of a class that Kryo is not told of. */
    static class Measure extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            String word = input.getValue(0).toString();
            out.emit(
                    new Values(input.getSourceGlobalStreamid().get_componentId(), word, new BigDecimal(word.length())));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("source", "word", "length"));
        }
    }

    static class Sink extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            System.out.println("GOT " + input.getValues());
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static void main(String[] args) throws Exception {
        String variant = args.length == 0 ? "" : args[0];
        if (variant.equals("transactional")) {
            new TransactionalTopologyBuilder("words", "words", (ITransactionalSpout) null, args.length > 1 ? 2 : 1);
        } else if (variant.equals("download")) {
            Utils.downloadFromMaster(null, null, null);
        }
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("words", variant.equals("kafka") ? new Topic() : new Words());
        builder.setBolt("measure", new Measure(), 2).shuffleGrouping("words");
        builder.setBolt("sink", new Sink()).globalGrouping("measure");
        Config config = new Config();
        config.setNumWorkers(2);
        if (variant.equals("local")) {
            new LocalCluster().submitTopology("words", config, builder.createTopology());
            return;
        }
        try {
            StormSubmitter.submitTopology("words", config, builder.createTopology());
        } catch (AlreadyAliveException | InvalidTopologyException refused) {
            throw new IllegalStateException(refused.getMessage());
        }
    }

    /** Without settings, since those would need Kafka's own jars. */
    static class Topic extends KafkaSpout {
        Topic() {
            super(null);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }
}
