package cases.reusedvalues;

import java.util.ArrayList;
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
import org.apache.storm.utils.Utils;

public class Topo {
    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 1) {
                out.emit(new Values(next), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }
    /** Saves an allocation for each word. */
    static class Split extends BaseBasicBolt {
        final Values row = new Values("");

        public void execute(Tuple input, BasicOutputCollector out) {
            for (String word : "one two three".split(" ")) {
                row.set(0, word);
                out.emit(row);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("word"));
        }
    }
    /** The same without the mistake. */
    static class Careful extends Split {
        public void execute(Tuple input, BasicOutputCollector out) {
            for (String word : "one two three".split(" ")) {
                row.set(0, word);
                out.emit(new ArrayList<>(row));
            }
        }
    }

    static class Sink extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            Utils.sleep(50);
            System.out.println("GOT " + input.getValues() + " from " + input.getSourceComponent());
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("split", new Split()).shuffleGrouping("feed");
        builder.setBolt("careful", new Careful()).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("split").shuffleGrouping("careful");
        StormSubmitter.submitTopology("reused-values", new Config(), builder.createTopology());
    }
}
