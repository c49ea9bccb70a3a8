package cases.nomessageid;

import cases.Sink;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public class Topo {
    /** Four jobs. It means to send a failed one again. */
    static class Jobs extends BaseRichSpout {
        final boolean mended;
        final Deque<Object> waiting = new ArrayDeque<>(List.of(1, 2, 3, 4));
        SpoutOutputCollector out;

        Jobs(boolean mended) {
            this.mended = mended;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            Object job = waiting.poll();
            if (job == null) {
                return;
            }
            if (mended) {
                out.emit(new Values(job), job);
            } else {
                out.emit(new Values(job));
            }
        }

        public void ack(Object job) {
            System.out.println("ACKED " + job);
        }

        public void fail(Object job) {
            System.out.println("FAILED " + job);
            waiting.add(job);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("job"));
        }
    }
    /** Fails job 3 the first time. */
    static class Work extends BaseRichBolt {
        OutputCollector out;
        boolean refused;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void execute(Tuple input) {
            if (input.getInteger(0) == 3 && !refused) {
                refused = true;
                out.fail(input);
                return;
            }
            out.emit(input, new Values(input.getInteger(0)));
            out.ack(input);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("job"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("jobs", new Jobs(args.length > 0));
        builder.setBolt("work", new Work()).shuffleGrouping("jobs");
        builder.setBolt("sink", new Sink()).shuffleGrouping("work");
        StormSubmitter.submitTopology("no-message-id", new Config(), builder.createTopology());
    }
}
