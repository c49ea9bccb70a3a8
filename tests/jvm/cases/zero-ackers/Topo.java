package cases.zeroackers;

import cases.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

public class Topo {
    /** Books a message after it has emitted it, which is too late when nothing tracks it. */
    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;
        final List<String> calls = new ArrayList<>();
        final Set<Object> pending = new TreeSet<>();

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (++next <= 2) {
                calls.add("emit" + next);
                out.emit(new Values("order"), next);
                calls.add("returned" + next);
                pending.add(next);
            } else if (next == 50) {
                out.emit(new Values(String.join(" ", calls)));
                out.emit(new Values("pending " + pending));
            }
        }

        public void ack(Object id) {
            calls.add("ack" + id);
            pending.remove(id);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("sink", new Sink()).shuffleGrouping("feed");
        Config config = new Config();
        config.setNumAckers(0);
        StormSubmitter.submitTopology("zero-ackers", config, builder.createTopology());
    }
}
