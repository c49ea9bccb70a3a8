package cases.politequeue;

import cases.Sink;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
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
import org.apache.storm.utils.TupleUtils;

public class Topo {
    /** Twelve pages each of two hosts. A page that fails is sent once more. */
    static class Urls extends BaseRichSpout {
        final Deque<Integer> again = new ArrayDeque<>();
        final Set<Object> retried = new HashSet<>();
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (again.isEmpty() && next == 24) {
                return;
            }
            int page = again.isEmpty() ? next++ : again.poll();
            out.emit(new Values("host-" + page % 2, page), page);
        }

        public void fail(Object page) {
            System.out.println("FAILED " + page);
            if (retried.add(page)) {
                again.add((Integer) page);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("host", "page"));
        }
    }
    /** Fetches one page a second from each host, and acks every tuple when its turn has come. */
    static class Fetch extends BaseRichBolt {
        final Map<String, Deque<Tuple>> queues = new HashMap<>();
        OutputCollector out;

        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
            this.out = out;
        }

        public void execute(Tuple input) {
            if (!TupleUtils.isTick(input)) {
                queues.computeIfAbsent(input.getString(0), host -> new ArrayDeque<>())
                        .add(input);
                return;
            }
            for (Deque<Tuple> queue : queues.values()) {
                Tuple turn = queue.poll();
                if (turn != null) {
                    out.emit(turn, new Values(turn.getInteger(1)));
                    out.ack(turn);
                }
            }
        }

        public Map<String, Object> getComponentConfiguration() {
            return Map.of(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS, 1);
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("page"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("urls", new Urls());
        builder.setBolt("fetch", new Fetch()).fieldsGrouping("urls", new Fields("host"));
        builder.setBolt("sink", new Sink()).shuffleGrouping("fetch");
        Config config = new Config();
        config.setMessageTimeoutSecs(4);
        config.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, true); // a LocalCluster turns them off
        config.setMaxSpoutPending(args.length > 0 ? 4 : 20);
        StormSubmitter.submitTopology("polite-queue", config, builder.createTopology());
    }
}
