package cases.sleepersandpool;

import cases.Sink;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

public class Topo {
    /** Each task sleeps before each of its four tuples. */
    static class Sleeper extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;
        long start;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next == 0) {
                start = System.nanoTime();
            }
            if (next == 4) {
                return;
            }
            Utils.sleep(500);
            if (++next == 4) {
                out.emit(new Values("slept " + Math.round((System.nanoTime() - start) / 1e9) + " s"));
            } else {
                out.emit(new Values("awake"));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;
        long start;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next == 0) {
                start = System.currentTimeMillis();
            }
            if (next < 8) {
                out.emit(new Values(next), next++);
            }
        }

        public void ack(Object id) {
            System.out.println("ACK " + id + " at " + (System.currentTimeMillis() - start) + " ms");
        }

        public void fail(Object id) {
            System.out.println("FAIL " + id);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }
    /** Eight jobs of one second on four threads. */
    static class Pool extends BaseRichBolt {
        OutputCollector out;
        transient ExecutorService pool;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
            pool = Executors.newFixedThreadPool(4);
        }

        public void execute(Tuple input) {
            long queued = System.currentTimeMillis();
            pool.submit(() -> {
                Thread.sleep(1000);
                long seconds = Math.round((System.currentTimeMillis() - queued) / 1e3);
                synchronized (out) {
                    out.emit(input, new Values(seconds + " s"));
                    out.ack(input);
                }
                return null;
            });
        }

        public void cleanup() {
            pool.shutdownNow();
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("sleeper", new Sleeper(), 12);
        builder.setSpout("feed", new Feed());
        builder.setBolt("pool", new Pool()).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("sleeper").shuffleGrouping("pool");
        StormSubmitter.submitTopology("sleepers-and-pool", new Config(), builder.createTopology());
    }
}
