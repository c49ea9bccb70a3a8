import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.testing.FeederSpout;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.junit.jupiter.api.Test;
import stormglass.junit.Simulation;
import stormglass.junit.StormglassTest;

/** One test of a word count, written for each way of running it. */
class CountTest {
    private static final int LINES = 100;
    private static final Values LINE = new Values("to be or not to be");
    private static final Map<String, Integer> EXPECTED =
            Map.of("to", 2 * LINES, "be", 2 * LINES, "or", LINES, "not", LINES);
    private static final Map<String, Integer> COUNTS = new ConcurrentHashMap<>();
    private static final AtomicInteger WORDS = new AtomicInteger();

    static class Split extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            List.of(input.getString(0).split(" ")).forEach(word -> out.emit(new Values(word)));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }

    static class Count extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            COUNTS.merge(input.getString(0), 1, Integer::sum);
            WORDS.incrementAndGet();
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    private final FeederSpout lines = new FeederSpout(new Fields("line"));

    private StormTopology topology() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("lines", lines);
        builder.setBolt("split", new Split(), 2).shuffleGrouping("lines");
        builder.setBolt("count", new Count(), 2).fieldsGrouping("split", new Fields("word"));
        return builder.createTopology();
    }

    @StormglassTest
    void simulated(Simulation storm) {
        for (int line = 0; line < LINES; line++) {
            storm.feed("lines", LINE);
        }
        storm.submit(topology(), new Config());
        storm.runToEnd();
        assertEquals(EXPECTED, COUNTS);
    }

    /** It leaves the cluster running, which spares it the seconds of a shutdown. */
    @Test
    void onLocalCluster() throws Exception {
        new LocalCluster().submitTopology("count", new Config(), topology());
        for (int line = 0; line < LINES; line++) {
            lines.feed(LINE);
        }
        while (WORDS.get() < 6 * LINES) {
            Thread.sleep(5);
        }
        assertEquals(EXPECTED, COUNTS);
    }
}
