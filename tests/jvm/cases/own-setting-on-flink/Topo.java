package cases.ownsettingonflink;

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
    static class Readings extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 4) {
                out.emit(new Values(++next * 40));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("level"));
        }
    }

    static class Alarm extends BaseBasicBolt {
        final boolean mended;
        int limit;

        Alarm(boolean mended) {
            this.mended = mended;
        }

        public Map<String, Object> getComponentConfiguration() {
            return mended ? null : Map.of("alarm.limit", 100);
        }

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            limit = ((Number) conf.getOrDefault("alarm.limit", 0)).intValue();
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            if (input.getInteger(0) > limit) {
                out.emit(new Values(input.getInteger(0)));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("level"));
        }
    }

    public static void main(String[] args) throws Exception {
        boolean mended = args.length > 0;
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("readings", new Readings());
        builder.setBolt("alarm", new Alarm(mended)).shuffleGrouping("readings");
        builder.setBolt("sink", new Sink()).shuffleGrouping("alarm");
        Config config = new Config();
        config.setNumAckers(0);
        if (mended) {
            config.put("alarm.limit", 100);
        }
        StormSubmitter.submitTopology("own-setting-on-flink", config, builder.createTopology());
    }
}
