package cases.oldstorm1;

import java.io.Serializable;
import java.util.Map;
import java.util.function.Function;
import org.apache.storm.Config;
import org.apache.storm.ILocalCluster;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.hooks.BaseWorkerHook;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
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
    /** Nobody registers it with Kryo. */
    static class Order implements Serializable {
        int amount;
    }

    static class Hook extends BaseWorkerHook {
        static volatile boolean hasStarted;

        public void start(Map config, WorkerTopologyContext context) {
            super.start(config, context);
            hasStarted = true;
        }
    }

    static class Orders extends BaseRichSpout {
        SpoutOutputCollector out;
        long left;

        public void open(Map config, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
            left = (Long) config.get("orders");
        }

        public void nextTuple() {
            if (left > 0) {
                Order order = new Order();
                order.amount = (int) left--;
                out.emit(new Values(order), order.amount);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("order"));
        }
    }

    static class Price extends BaseBasicBolt {
        int factor;

        public void prepare(Map config, TopologyContext context) {
            factor = Utils.getInt(config.get("factor"), 10) + context.getHooks().size();
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            Function<Tuple, GlobalStreamId> source = Tuple::getSourceGlobalStreamid;
            int price = ((Order) input.getValue(0)).amount * factor;
            out.emit(new Values(source.apply(input).get_componentId(), price, Hook.hasStarted));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("source", "price", "hooked"));
        }
    }

    static class Sink extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            System.out.println("GOT " + input.getValues());
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {}
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.addWorkerHook(new Hook());
        builder.setSpout("orders", new Orders());
        builder.setBolt("price", new Price(), 2).shuffleGrouping("orders");
        builder.setBolt("sink", new Sink()).globalGrouping("price");
        Config config = new Config();
        config.put("orders", 4);
        config.setNumWorkers(2);
        ILocalCluster cluster = new LocalCluster();
        cluster.submitTopology("orders", config, builder.createTopology());
    }
}
