package bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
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

/**
 * The word count on a LocalCluster, with acking: FILE REPEAT. It prints the tuples, the sum of
 * their counts, and the seconds that the run would take at the pace of its warm second half.
 * With a third argument it only submits the same classes, as stormglass needs.
 */
public final class StormWordCount {
    private static final long LONG_RUN = 1000;
    /** Follows the input, with a word for each counter, since a last partial batch can stay unsent. */
    private static final String FILLER = "~0 ~1";

    private static final LongAdder TUPLES = new LongAdder();
    private static final LongAdder SUM = new LongAdder();
    private static final CountDownLatch ALL_ACKED = new CountDownLatch(1);
    private static volatile long halfway;

    private StormWordCount() {}

    public static void main(String[] arguments) throws Exception {
        List<String> sentences = Files.readAllLines(Path.of(arguments[0]));
        boolean isLocal = arguments.length == 2;
        long total = sentences.size() * Long.parseLong(arguments[1]);
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("source", new Source(sentences, total, isLocal && total > LONG_RUN), 1);
        builder.setBolt("split", new Split(), 2).shuffleGrouping("source");
        builder.setBolt("count", new Count(), 2).fieldsGrouping("split", new Fields("word"));
        builder.setBolt("sink", new Sink(), 2).shuffleGrouping("count");
        Config config = new Config();
        config.setMaxSpoutPending(8192);
        if (!isLocal) {
            StormSubmitter.submitTopology("word-count", config, builder.createTopology());
            return;
        }
        config.setStatsSampleRate(0.001);
        config.put(Config.TOPOLOGY_DISABLE_LOADAWARE_MESSAGING, true);
        // Batches pay off only for a long run; a short one would wait for their flush.
        config.put(Config.TOPOLOGY_PRODUCER_BATCH_SIZE, total > LONG_RUN ? 100 : 1);
        // With more executors than cores, spinning only takes time from those that have work.
        config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 1);
        LocalCluster cluster = new LocalCluster.Builder()
                .withDaemonConf(Config.STORM_LOCAL_HOSTNAME, "localhost")
                .build();
        cluster.submitTopology("word-count", config, builder.createTopology());
        if (!ALL_ACKED.await(3, TimeUnit.MINUTES)) {
            System.err.println("stalled after " + TUPLES + " tuples");
            Runtime.getRuntime().halt(1);
        }
        System.out.println("\n" + TUPLES + " " + SUM + " " + 2 * (System.nanoTime() - halfway) / 1e9);
        // The verdict is in; a clean shutdown would only add to Storm's time.
        Runtime.getRuntime().halt(0);
    }

    private static final class Source extends BaseRichSpout {
        private static final long serialVersionUID = 1;
        private final ArrayList<String> sentences;
        private final long total;
        private final boolean sendsFiller;
        private transient SpoutOutputCollector collector;
        private long emitted;
        private long acked;

        Source(List<String> sentences, long total, boolean sendsFiller) {
            this.sentences = new ArrayList<>(sentences);
            this.total = total;
            this.sendsFiller = sendsFiller;
        }

        @Override
        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector out) {
            collector = out;
        }

        @Override
        public void nextTuple() {
            if (emitted < total) {
                collector.emit(new Values(sentences.get((int) (emitted % sentences.size()))), emitted++);
            } else if (sendsFiller) {
                collector.emit(new Values(FILLER), -1L);
            }
        }

        @Override
        public void ack(Object id) {
            if ((Long) id < 0) {
                return;
            }
            if (++acked == total / 2) {
                halfway = System.nanoTime();
            }
            if (acked == total) {
                ALL_ACKED.countDown();
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("sentence"));
        }
    }

    private static final class Split extends BaseBasicBolt {
        private static final long serialVersionUID = 1;

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            for (String word : input.getString(0).split(" ")) {
                collector.emit(new Values(word, 1));
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word", "count"));
        }
    }

    private static final class Count extends BaseBasicBolt {
        private static final long serialVersionUID = 1;
        private final HashMap<String, int[]> counts = new HashMap<>();

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            String word = input.getString(0);
            collector.emit(new Values(word, ++counts.computeIfAbsent(word, unused -> new int[1])[0]));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word", "count"));
        }
    }

    private static final class Sink extends BaseBasicBolt {
        private static final long serialVersionUID = 1;

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            if (input.getString(0).charAt(0) != FILLER.charAt(0)) {
                TUPLES.increment();
                SUM.add(input.getInteger(1));
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }
}
