package cases.ackinsideemit;

import cases.Sink;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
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
    /** Reads 20 records, and keeps at most 5 of them unconfirmed. */
    static class Journal extends BaseRichSpout {
        final boolean mended;
        final Set<Object> unconfirmed = new HashSet<>();
        SpoutOutputCollector out;
        int next;

        Journal(boolean mended) {
            this.mended = mended;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next == 20 || unconfirmed.size() == 5) {
                return;
            }
            int offset = next++;
            if (mended) {
                unconfirmed.add(offset);
            }
            out.emit(new Values(offset), offset);
            if (!mended) {
                unconfirmed.add(offset);
            }
        }

        public void ack(Object offset) {
            unconfirmed.remove(offset);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("offset"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("journal", new Journal(args.length > 0));
        builder.setBolt("sink", new Sink()).shuffleGrouping("journal");
        Config config = new Config();
        config.setNumAckers(0);
        StormSubmitter.submitTopology("ack-inside-emit", config, builder.createTopology());
    }
}
