package cases.blockingspout;

import cases.Sink;
import java.util.HashMap;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

public class Topo {
    /** Its source has a new page every two seconds. */
    static class Urls extends BaseRichSpout {
        final boolean mended;
        final Map<Object, Long> sent = new HashMap<>();
        SpoutOutputCollector out;
        int next;
        long due;

        Urls(boolean mended) {
            this.mended = mended;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            while (System.currentTimeMillis() < due) {
                if (mended) {
                    return;
                }
                Utils.sleep(50);
            }
            due = System.currentTimeMillis() + 2000;
            sent.put(next, System.currentTimeMillis());
            out.emit(new Values("page-" + next), next++);
        }

        public void ack(Object id) {
            System.out.println("ACKED " + id + " after " + (System.currentTimeMillis() - sent.remove(id)) + " ms");
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("url"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("urls", new Urls(args.length > 0));
        builder.setBolt("sink", new Sink()).shuffleGrouping("urls");
        StormSubmitter.submitTopology("blocking-spout", new Config(), builder.createTopology());
    }
}
