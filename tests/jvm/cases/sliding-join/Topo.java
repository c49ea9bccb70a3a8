package cases.slidingjoin;

import cases.Sink;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.bolt.JoinBolt;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseWindowedBolt.Count;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Storm's own JoinBolt joins two streams of one spout, in a window that slides or, mended, tumbles. */
public class Topo {
    static class Pairs extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 4) {
                out.emit("orders", new Values(next, "order " + next));
                out.emit("prices", new Values(next, 10 * next++));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declareStream("orders", new Fields("id", "order"));
            declarer.declareStream("prices", new Fields("id", "price"));
        }
    }

    public static void main(String[] args) throws Exception {
        JoinBolt join = new JoinBolt(JoinBolt.Selector.STREAM, "orders", "id")
                .join("prices", "id", "orders")
                .select("order, price")
                .withWindow(Count.of(4), Count.of(args.length > 0 ? 4 : 2));
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Pairs());
        builder.setBolt("join", join)
                .fieldsGrouping("feed", "orders", new Fields("id"))
                .fieldsGrouping("feed", "prices", new Fields("id"));
        builder.setBolt("sink", new Sink()).shuffleGrouping("join");
        StormSubmitter.submitTopology("case", new Config(), builder.createTopology());
    }
}
