package cases.ackslater;

import cases.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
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
import org.apache.storm.utils.TupleUtils;

public class Topo {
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
            if (next < 3) {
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

    abstract static class Holder extends BaseRichBolt {
        OutputCollector out;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        void release(Tuple input) {
            synchronized (out) {
                out.emit(input, new Values(getClass().getSimpleName(), input.getValue(0)));
                out.ack(input);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("by", "n"));
        }
    }

    static class ByTimer extends Holder {
        transient Timer timer;

        public void execute(Tuple input) {
            if (timer == null) {
                timer = new Timer(true);
            }
            timer.schedule(
                    new TimerTask() {
                        public void run() {
                            release(input);
                        }
                    },
                    2000);
        }
    }

    static class ByScheduler extends Holder {
        transient ScheduledExecutorService scheduler;

        public void execute(Tuple input) {
            if (scheduler == null) {
                scheduler = Executors.newSingleThreadScheduledExecutor();
            }
            scheduler.schedule(() -> release(input), 3, TimeUnit.SECONDS);
        }

        public void cleanup() {
            if (scheduler != null) {
                scheduler.shutdownNow();
            }
        }
    }
    /** Flushes on a tick, once the oldest tuple has waited 2.5 s. */
    static class ByTick extends Holder {
        final List<Tuple> held = new ArrayList<>();
        long since;

        public void execute(Tuple input) {
            if (!TupleUtils.isTick(input)) {
                if (held.isEmpty()) {
                    since = System.currentTimeMillis();
                }
                held.add(input);
            } else if (System.currentTimeMillis() - since >= 2500) {
                held.forEach(this::release);
                held.clear();
            }
        }

        public Map<String, Object> getComponentConfiguration() {
            return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("timer", new ByTimer()).shuffleGrouping("feed");
        builder.setBolt("scheduler", new ByScheduler()).shuffleGrouping("feed");
        builder.setBolt("tick", new ByTick()).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink())
                .shuffleGrouping("timer")
                .shuffleGrouping("scheduler")
                .shuffleGrouping("tick");
        StormSubmitter.submitTopology("acks-later", new Config(), builder.createTopology());
    }
}
