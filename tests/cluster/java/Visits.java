import java.util.HashMap;
import java.util.List;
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

/** An ordinary Storm topology that knows nothing of stormglass. Its key is a class of its own. */
@SuppressWarnings("serial")
public final class Visits {
    public record Page(String path) {
        @Override
        public int hashCode() {
            return path.hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Page it && it.path.equals(path);
        }
    }

    static final class Visitors extends BaseRichSpout {
        private static final List<String> PATHS = List.of("/", "/cart", "/", "/help", "/shop", "/cart", "/");
        private transient SpoutOutputCollector collector;
        private int sent;

        @Override
        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector collector) {
            this.collector = collector;
        }

        @Override
        public void nextTuple() {
            if (sent < PATHS.size()) {
                collector.emit(new Values(new Page(PATHS.get(sent))), sent++);
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("page"));
        }
    }

    static final class Forward extends BaseBasicBolt {
        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            collector.emit(input.getValues());
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("page"));
        }
    }

    static final class Count extends BaseBasicBolt {
        private final Map<Page, Long> counts = new HashMap<>();
        private String label;

        @Override
        public void prepare(Map<String, Object> config, TopologyContext context) {
            label = config.get("visits.label") + " " + context.getThisTaskIndex();
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            Page page = (Page) input.getValueByField("page");
            collector.emit(new Values(page.path(), counts.merge(page, 1L, Long::sum), label));
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("path", "visits", "label"));
        }
    }

    public static void main(String[] arguments) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("visitors", new Visitors());
        builder.setBolt("forward", new Forward(), 2).shuffleGrouping("visitors");
        builder.setBolt("count", new Count(), 3)
                .fieldsGrouping("forward", new Fields("page"))
                .addConfiguration("visits.label", "counter");
        StormSubmitter.submitTopology("visits", new Config(), builder.createTopology());
    }
}
