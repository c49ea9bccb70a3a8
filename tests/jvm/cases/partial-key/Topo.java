package cases.partialkey;

import cases.Sink;
import java.util.Map;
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
        static final String[] KEYS = {"ant", "bee", "cat", "dog"};
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 16) {
                out.emit(new Values(KEYS[next / 4], next++));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key", "n"));
        }
    }

    static class Where extends BaseBasicBolt {
        int index;

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            index = context.getThisTaskIndex();
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values(input.getString(0) + index));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("place"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("where", new Where(), 5).partialKeyGrouping("feed", new Fields("key"));
        builder.setBolt("sink", new Sink()).shuffleGrouping("where");
        StormSubmitter.submitTopology("partial-key", new Config(), builder.createTopology());
    }
}
