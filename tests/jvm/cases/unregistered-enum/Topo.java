package cases.unregisteredenum;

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
    public enum Outcome {
        FETCHED,
        GONE
    }

    static class Urls extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 3) {
                out.emit(new Values("page-" + next), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("url"));
        }
    }

    static class Fetch extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values(input.getString(0), Outcome.FETCHED));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("url", "outcome"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("urls", new Urls());
        builder.setBolt("fetch", new Fetch()).shuffleGrouping("urls");
        builder.setBolt("sink", new Sink()).fieldsGrouping("fetch", new Fields("url"));
        Config config = new Config();
        config.setNumWorkers(2); // fetch and sink land on different ones
        if (args.length > 0) {
            config.registerSerialization(Outcome.class);
        }
        StormSubmitter.submitTopology("unregistered-enum", config, builder.createTopology());
    }
}
