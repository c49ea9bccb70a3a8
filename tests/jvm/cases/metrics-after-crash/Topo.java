package cases.metricsaftercrash;

import cases.Sink;
import com.codahale.metrics.Counter;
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
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
            context.registerGauge("position", () -> next);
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

    static class Count extends BaseBasicBolt {
        transient Counter seen;

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            seen = context.registerCounter("seen");
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            seen.inc();
            out.emit(new Values(seen.getCount()));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("seen"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("count", new Count()).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("count");
        StormSubmitter.submitTopology("metrics-after-crash", new Config(), builder.createTopology());
    }
}
