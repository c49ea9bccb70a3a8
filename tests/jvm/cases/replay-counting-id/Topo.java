package cases.replaycountingid;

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
    /** Like the id of Storm's Kafka spout, it is equal by its offset and prints its failures. */
    static class Id {
        final int offset;
        int failures;

        Id(int offset) {
            this.offset = offset;
        }

        public boolean equals(Object other) {
            return other instanceof Id id && id.offset == offset;
        }

        public int hashCode() {
            return offset;
        }

        public String toString() {
            return "offset " + offset + ", failures " + failures;
        }
    }

    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        transient Deque<Id> due;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
            due = new ArrayDeque<>(List.of(new Id(0), new Id(1), new Id(2)));
        }

        public void nextTuple() {
            Id id = due.poll();
            if (id != null) {
                out.emit(new Values(id.offset), id);
            }
        }

        public void ack(Object id) {
            System.out.println("ACK " + id);
        }

        public void fail(Object failed) {
            Id id = (Id) failed;
            if (++id.failures % 500 == 0) {
                System.out.println("FAIL " + id);
            }
            due.add(id);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    static class Parse extends BaseRichBolt {
        OutputCollector out;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void execute(Tuple input) {
            if (input.getInteger(0) == 1) {
                out.fail(input);
            } else {
                out.ack(input);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("parse", new Parse()).shuffleGrouping("feed");
        StormSubmitter.submitTopology("replay-counting-id", new Config(), builder.createTopology());
    }
}
