package cases.registeredclasses;

import cases.Sink;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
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
    /** Registered plainly, so its transient field stays behind. */
    static class Order {
        int id;
        transient String note;

        public String toString() {
            return "order " + id + " " + note;
        }
    }
    /** Has no constructor that Kryo could use, but a serializer, which drops the cents. */
    static class Money {
        final int cents;

        Money(int cents) {
            this.cents = cents;
        }

        public String toString() {
            return cents + " cents";
        }
    }

    public static class MoneySerializer extends Serializer<Money> {
        public void write(Kryo kryo, Output out, Money money) {
            out.writeInt(money.cents / 100);
        }

        public Money read(Kryo kryo, Input in, Class<? extends Money> type) {
            return new Money(in.readInt() * 100);
        }
    }

    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        boolean sent;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (sent) {
                return;
            }
            sent = true;
            Order order = new Order();
            order.id = 7;
            order.note = "urgent";
            out.emit(new Values(order, new Money(1250)), 1);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("order", "price"));
        }
    }

    static class Probe extends BaseBasicBolt {
        TopologyContext context;

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            this.context = context;
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values(
                    context.getThisWorkerTasks().contains(input.getSourceTask()) ? "near" : "far",
                    input.getValue(0) + " for " + input.getValue(1)));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("where", "saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("probe", new Probe(), 2).allGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("probe");
        Config config = new Config();
        config.setNumWorkers(2);
        config.registerSerialization(Order.class);
        config.registerSerialization(Money.class, MoneySerializer.class);
        StormSubmitter.submitTopology("registered-classes", config, builder.createTopology());
    }
}
