package cases.valuetypes;

import cases.Sink;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public class Topo {
    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        boolean sent;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (sent) {
                return;
            }
            sent = true;
            Map<String, Integer> hash = new HashMap<>();
            for (String key : List.of("pear", "apple", "fig", "banana")) {
                hash.put(key, key.length());
            }
            out.emit(
                    new Values(
                            1.5f,
                            (short) 2,
                            (byte) 3,
                            'x',
                            new BigDecimal("9.50"),
                            new HashSet<>(List.of("a", "b")),
                            new LinkedList<>(List.of(1, 2)),
                            new ArrayList<>(List.of(3, 4)),
                            new TreeMap<>(Map.of("b", 2, "a", 1)),
                            hash,
                            new String[] {"p", "q"},
                            new byte[] {1, 2, 3}),
                    1);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields(
                    "ratio", "small", "tiny", "letter", "price", "tags", "linked", "plain", "tree", "hash", "names",
                    "bytes"));
        }
    }

    static class Probe extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            for (Object value : input.getValues()) {
                String text = value instanceof byte[] bytes
                        ? Arrays.toString(bytes)
                        : value instanceof Object[] items ? Arrays.toString(items) : value.toString();
                out.emit(new Values(value.getClass().getSimpleName() + " " + text));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("probe", new Probe()).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("probe");
        StormSubmitter.submitTopology("value-types", new Config(), builder.createTopology());
    }
}
