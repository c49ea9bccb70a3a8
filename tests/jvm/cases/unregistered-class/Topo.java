package cases.unregisteredclass;

import cases.Sink;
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

public class Topo {
    /** Serializable, but not registered with Kryo. */
    static class Order implements java.io.Serializable {
        final int id;

        Order(int id) {
            this.id = id;
        }

        public String toString() {
            return "order " + id;
        }
    }

    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 3) {
                out.emit(new Values(new Order(next)), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("order"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("sink", new Sink(), 2).allGrouping("feed");
        Config config = new Config();
        config.setNumWorkers(2);
        StormSubmitter.submitTopology("unregistered-class", config, builder.createTopology());
    }
}
