package cases.changedafteremit;

import cases.Sink;
import java.util.HashMap;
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
    public static class Notes implements java.io.Serializable {
        public HashMap<String, String> entries = new HashMap<>();

        Notes copy() {
            Notes copy = new Notes();
            copy.entries.putAll(entries);
            return copy;
        }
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

    static class Parse extends BaseBasicBolt {
        final boolean mended;

        Parse(boolean mended) {
            this.mended = mended;
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            Notes notes = new Notes();
            notes.entries.put("stage", "fetched");
            out.emit(new Values(input.getString(0), mended ? notes.copy() : notes));
            notes.entries.put("stage", "parsed");
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("url", "notes"));
        }
    }

    static class Status extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            Utils.sleep(100); // a lookup, so that the race always ends the same way
            out.emit(new Values(input.getString(0), ((Notes) input.getValue(1)).entries.get("stage")));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("url", "stage"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("urls", new Urls());
        builder.setBolt("parse", new Parse(args.length > 0)).shuffleGrouping("urls");
        builder.setBolt("status", new Status()).shuffleGrouping("parse");
        builder.setBolt("sink", new Sink()).shuffleGrouping("status");
        Config config = new Config();
        config.registerSerialization(Notes.class);
        StormSubmitter.submitTopology("changed-after-emit", config, builder.createTopology());
    }
}
