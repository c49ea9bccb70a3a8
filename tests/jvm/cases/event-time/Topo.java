package cases.eventtime;

import cases.Sink;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.windowing.TupleWindow;

/** Windows of 10 s slide by 5, with a lag of 2, over times from an extractor. The last reading comes too late. */
public class Topo {
    static class Readings extends BaseRichSpout {
        final Queue<Integer> seconds = new ArrayDeque<>(List.of(1, 7, 4, 12, 18, 2));
        SpoutOutputCollector out;
        long lastIsDue;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            // The bolt is still being prepared, so the first five are in its queue before the first watermark.
            lastIsDue = lastIsDue == 0 ? System.currentTimeMillis() + 4000 : lastIsDue;
            if (seconds.size() > (System.currentTimeMillis() < lastIsDue ? 1 : 0)) {
                out.emit(new Values(seconds.peek()), seconds.poll());
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("second"));
        }
    }

    static class Spans extends BaseWindowedBolt {
        OutputCollector out;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void execute(TupleWindow window) {
            out.emit(new Values(window.getStartTimestamp() / 1000 + " to " + window.getEndTimestamp() / 1000 + " has "
                    + of(window.get()) + " new " + of(window.getNew()) + " expired " + of(window.getExpired())));
        }

        static List<Integer> of(List<Tuple> tuples) {
            return tuples.stream().map(tuple -> tuple.getInteger(0)).toList();
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        BaseWindowedBolt spans = new Spans()
                .withWindow(BaseWindowedBolt.Duration.seconds(10), BaseWindowedBolt.Duration.seconds(5))
                .withTimestampExtractor(tuple -> 1000L * tuple.getInteger(0))
                .withLag(BaseWindowedBolt.Duration.seconds(2))
                .withLateTupleStream("late");
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Readings());
        builder.setBolt("spans", spans).shuffleGrouping("feed");
        builder.setBolt(
                        "late",
                        (input, out) -> out.emit(new Values("late " + ((Tuple) input.getValue(0)).getValue(0))),
                        "saw")
                .shuffleGrouping("spans", "late");
        builder.setBolt("sink", new Sink()).shuffleGrouping("spans").shuffleGrouping("late");
        StormSubmitter.submitTopology("case", new Config(), builder.createTopology());
    }
}
