package shop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public final class Shop {
    private Shop() {}

    public static class Source extends BaseRichSpout {
        private SpoutOutputCollector collector;
        private long next = 1;

        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
            this.collector = collector;
        }

        public void nextTuple() {
            if (next <= 2) {
                Notes notes = new Notes();
                notes.add("tag", "t" + next);
                notes.setAuthor("ann");
                collector.emit(new Values(new Order(next, "lamp"), notes, next * 10), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("order", "notes", "cents"));
        }
    }

    public static class Price extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector collector) {
            Order order = (Order) input.getValueByField("order");
            Notes notes = (Notes) input.getValue(1);
            long cents = input.getLongByField("cents");
            order.parts().forEach(Long::longValue);
            Order paid = new Order(order.id(), order.item(), Order.Status.PAID, order.parts());
            collector.emit(new Values(paid, cents < 10 ? "cheap" : notes.summary()));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("order", "summary"));
        }
    }

    /** It forgets to ack pianos. */
    public static class Store extends BaseRichBolt {
        static int executions;

        final List<Order> held = new ArrayList<>();
        private OutputCollector collector;

        public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
            this.collector = collector;
        }

        public void execute(Tuple input) {
            Order order = (Order) input.getValue(0);
            executions++;
            held.add(order);
            if (!order.item().equals("piano")) {
                collector.ack(input);
            }
        }

        public void cleanup() {
            held.clear();
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static StormTopology topology() {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("source", new Source());
        builder.setBolt("price", new Price(), 2).fieldsGrouping("source", new Fields("order"));
        builder.setBolt("store", new Store()).shuffleGrouping("price");
        return builder.createTopology();
    }

    public static void main(String[] args) throws Exception {
        StormSubmitter.submitTopology("shop", new Config(), topology());
    }
}
