package cases.statewindows;

import cases.Sink;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseStatefulWindowedBolt;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.windowing.TupleWindow;

public class Topo {
    static class Numbers extends BaseRichSpout {
        SpoutOutputCollector out;
        long next = 1;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next <= 6) {
                out.emit(new Values(next), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    /** A class of the user's own, which the store must find again by its name. */
    static class Total {
        long sum;
    }

    static class Sum extends BaseStatefulWindowedBolt<KeyValueState<String, Total>> {
        KeyValueState<String, Total> totals;
        OutputCollector out;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void initState(KeyValueState<String, Total> state) {
            totals = state;
        }

        public void execute(TupleWindow window) {
            Total total = totals.get("all", new Total());
            for (Tuple tuple : window.get()) {
                total.sum += ((Number) tuple.getValue(0)).longValue();
            }
            totals.put("all", total);
            out.emit(new Values(total.sum));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("sum"));
        }
    }

    public static void main(String[] args) throws Exception {
        BaseStatefulWindowedBolt<KeyValueState<String, Total>> sum =
                new Sum().withTumblingWindow(BaseWindowedBolt.Count.of(3));
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("numbers", new Numbers());
        builder.setBolt("sum", args.length > 0 ? sum.withPersistence() : sum.withMessageIdField("n"))
                .shuffleGrouping("numbers");
        builder.setBolt("sink", new Sink()).shuffleGrouping("sum");
        StormSubmitter.submitTopology("sums", new Config(), builder.createTopology());
    }
}
