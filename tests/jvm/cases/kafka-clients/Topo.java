package cases.kafkaclients;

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
    /** Runs the suite, and meets the scenario's outage by the clock. */
    static class Checks extends BaseRichSpout {
        SpoutOutputCollector out;
        long start;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (start == 0) {
                start = System.currentTimeMillis();
                Suite.run(
                        "127.0.0.1:1",
                        () -> sleepUntil(121),
                        () -> sleepUntil(141),
                        (name, seen) -> out.emit(new Values(name, seen)));
            }
        }

        void sleepUntil(int second) throws InterruptedException {
            Thread.sleep(start + 1000 * second - System.currentTimeMillis());
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("check", "seen"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("checks", new Checks());
        builder.setBolt("sink", new Sink()).shuffleGrouping("checks");
        StormSubmitter.submitTopology("kafka-clients", new Config(), builder.createTopology());
    }
}
