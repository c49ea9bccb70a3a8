import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.testing.TestWordSpout;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseStatefulBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** A stateful bolt that throws once in a JVM, and sums objects that only their own serializer can carry. */
@SuppressWarnings("serial")
public final class Ledger {
    public static final class Amount {
        transient long cents;
    }

    public static final class AmountSerializer extends Serializer<Amount> {
        @Override
        public void write(Kryo kryo, Output out, Amount amount) {
            out.writeLong(amount.cents);
        }

        @Override
        public Amount read(Kryo kryo, Input in, Class<? extends Amount> type) {
            Amount amount = new Amount();
            amount.cents = in.readLong();
            return amount;
        }
    }

    static final class Price extends BaseBasicBolt {
        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            Amount amount = new Amount();
            amount.cents = input.getInteger(0);
            collector.emit(new Values(amount));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("amount"));
        }
    }

    static final class Sum extends BaseStatefulBolt<KeyValueState<String, Long>> {
        private static final AtomicBoolean HAS_THROWN = new AtomicBoolean();
        private transient KeyValueState<String, Long> state;
        private transient OutputCollector collector;

        @Override
        public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector collector) {
            this.collector = collector;
        }

        @Override
        public void initState(KeyValueState<String, Long> state) {
            this.state = state;
        }

        @Override
        public void execute(Tuple input) {
            long sum = state.get("sum", 0L) + ((Amount) input.getValue(0)).cents;
            if (sum == 21 && !HAS_THROWN.getAndSet(true)) {
                System.err.println("throwing once");
                throw new IllegalStateException("once");
            }
            state.put("sum", sum);
            collector.emit(input, new Values(sum));
            collector.ack(input);
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("sum"));
        }
    }

    public static void main(String[] arguments) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("cents", new TestWordSpout());
        builder.setBolt("price", new Price()).shuffleGrouping("cents");
        builder.setBolt("sum", new Sum()).shuffleGrouping("price");
        Config config = new Config();
        config.registerSerialization(Amount.class, AmountSerializer.class);
        StormSubmitter.submitTopology("ledger", config, builder.createTopology());
    }
}
