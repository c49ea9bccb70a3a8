package cases.windows;

import cases.Sink;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.TupleUtils;
import org.apache.storm.utils.Utils;
import org.apache.storm.windowing.TupleWindow;

public class Topo {
    /** The last event is sent after the first watermark, and so is late. */
    static class Feed extends BaseRichSpout {
        static final long[] TIMES = {1000, 2000, 12000, 3000};
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next == 3) {
                Utils.sleep(2500);
            }
            if (next < 4) {
                out.emit(new Values(TIMES[next++]));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("time"));
        }
    }
    /** Says what its first four windows held. */
    static class Show extends BaseWindowedBolt {
        OutputCollector out;
        int fired;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void execute(TupleWindow window) {
            if (++fired > 4) {
                return;
            }
            out.emit(new Values(String.join(
                    " ",
                    window.get().stream()
                            .map(t -> TupleUtils.isTick(t) ? "tick" : "t" + t.getValue(0))
                            .toList())));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }
    /** Speaks once, when a tick has got into its window. */
    static class Ticked extends Show {
        public void execute(TupleWindow window) {
            if (window.get().stream().anyMatch(TupleUtils::isTick) && fired++ == 0) {
                out.emit(new Values("tick in window"));
            }
        }
    }

    static class Late extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            Object late = input.getValueByField("late_tuple");
            out.emit(new Values(
                    late instanceof Tuple t
                            ? "tuple of " + t.getSourceComponent() + " at " + t.getLongByField("time")
                            : "no tuple"));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("long", new Show().withWindow(BaseWindowedBolt.Duration.minutes(10)))
                .shuffleGrouping("feed");
        builder.setBolt("ticked", new Ticked().withWindow(BaseWindowedBolt.Count.of(2)))
                .shuffleGrouping("feed")
                .addConfiguration(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
        builder.setBolt(
                        "events",
                        new Show()
                                .withTumblingWindow(BaseWindowedBolt.Duration.seconds(10))
                                .withTimestampField("time")
                                .withLateTupleStream("late"))
                .shuffleGrouping("feed");
        builder.setBolt("late", new Late()).shuffleGrouping("events", "late");
        builder.setBolt("sink", new Sink())
                .shuffleGrouping("long")
                .shuffleGrouping("ticked")
                .shuffleGrouping("events")
                .shuffleGrouping("late");
        Config config = new Config();
        config.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, false);
        StormSubmitter.submitTopology("windows", config, builder.createTopology());
    }
}
