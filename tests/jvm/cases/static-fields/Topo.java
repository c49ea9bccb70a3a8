package cases.staticfields;

import cases.Sink;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public class Topo {
    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 3) {
                out.emit(new Values(next), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }
    /** Two tasks in one worker share the counter. */
    static class Stamp extends BaseBasicBolt {
        static final AtomicInteger SERIAL = new AtomicInteger();

        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values(SERIAL.incrementAndGet()));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("serial"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("stamp", new Stamp(), 2).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("stamp");
        StormSubmitter.submitTopology("static-fields", new Config(), builder.createTopology());
    }
}
