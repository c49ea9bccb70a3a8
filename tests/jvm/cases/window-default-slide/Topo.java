package cases.windowdefaultslide;

import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import org.apache.storm.windowing.TupleWindow;

public class Topo {
    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 6) {
                out.emit(new Values(next), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    static class Last extends BaseWindowedBolt {
        public void execute(TupleWindow window) {
            System.out.println("GOT a window of " + window.get().size());
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("last", new Last())
                .shuffleGrouping("feed")
                .addConfiguration(Config.TOPOLOGY_BOLTS_WINDOW_LENGTH_COUNT, 3);
        Config config = new Config();
        config.setMaxSpoutPending(3);
        StormSubmitter.submitTopology("window-default-slide", config, builder.createTopology());
    }
}
