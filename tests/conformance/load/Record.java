import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.ComponentAggregateStats;
import org.apache.storm.generated.TopologyPageInfo;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.shade.org.yaml.snakeyaml.Yaml;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/**
 * Runs scenarios on one LocalCluster, with bolts that sleep for their `latency`, and writes what it
 * measured beside each. A scenario has one spout with `values` and a `rate`, and one field, `key`.
 */
@SuppressWarnings("unchecked")
public final class Record {
    /** Storm divides by an executor's whole uptime, so its start must be a small part of that. */
    private static final int WARM_UP_SECONDS = 30;

    private static final int MEASURED_SECONDS = 70;
    /** By topology: when each message was acked and how long it took, in nanoseconds. */
    private static final Map<String, Queue<long[]>> ACKS = new ConcurrentHashMap<>();

    private Record() {}

    public static void main(String[] names) throws Exception {
        LocalCluster cluster = new LocalCluster.Builder()
                .withSupervisors(1)
                .withPortsPerSupervisor(names.length)
                .withDaemonConf(Map.of(Config.STORM_LOCAL_HOSTNAME, "localhost"))
                .build();
        for (String name : names) {
            ACKS.put(name, new ConcurrentLinkedQueue<>());
            submit(cluster, name, new Yaml().load(Files.readString(Path.of(name + ".yaml"))));
        }
        while (ACKS.values().stream().anyMatch(Queue::isEmpty)) {
            Utils.sleep(200);
        }
        Utils.sleep(WARM_UP_SECONDS * 1000L);
        long from = System.nanoTime();
        Utils.sleep(MEASURED_SECONDS * 1000L);
        long to = System.nanoTime();
        for (String name : names) {
            long[] latencies = ACKS.get(name).stream()
                    .filter(ack -> ack[0] - from >= 0 && to - ack[0] > 0)
                    .mapToLong(ack -> ack[1])
                    .sorted()
                    .toArray();
            String id = cluster.getTopologyInfoByName(name).get_id();
            Map<String, Object> record = new TreeMap<>();
            record.put("acked_per_s", Math.round(latencies.length * 1e10 / (to - from)) / 10.0);
            record.put("p50_ms", latencies[latencies.length / 2] / 10_000 / 100.0);
            record.put("p99_ms", latencies[latencies.length * 99 / 100] / 10_000 / 100.0);
            record.put("page", page(cluster.getNimbus().getTopologyPageInfo(id, ":all-time", false)));
            Files.writeString(Path.of(name + ".json"), JSONValue.toJSONString(record) + "\n");
        }
        Runtime.getRuntime().halt(0);
    }

    private static void submit(LocalCluster cluster, String name, Map<String, Map<String, Object>> scenario)
            throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        scenario.get("spouts").forEach((id, keys) -> {
            Map<String, Object> spout = (Map<String, Object>) keys;
            builder.setSpout(id, new Paced(name, (List<Object>) spout.get("values"), (int) spout.get("rate")));
        });
        scenario.get("bolts").forEach((id, keys) -> {
            Map<String, Object> bolt = (Map<String, Object>) keys;
            List<?> range = bolt.get("latency") instanceof List<?> it ? it : List.of(bolt.get("latency"));
            int[] millis = range.stream()
                    .mapToInt(it -> Integer.parseInt(it.toString().replace("ms", "")))
                    .toArray();
            Sleeper sleeper = new Sleeper(millis[0], millis[millis.length - 1], bolt.containsKey("fields"));
            BoltDeclarer declarer = builder.setBolt(id, sleeper, (int) bolt.get("parallelism"));
            for (Object input : (List<?>) bolt.get("inputs")) {
                if (input instanceof Map<?, ?> keyed) {
                    declarer.fieldsGrouping((String) keyed.get("from"), new Fields("key"));
                } else {
                    declarer.shuffleGrouping((String) input);
                }
            }
        });
        Map<String, Object> config = new HashMap<>(scenario.get("config"));
        config.put(Config.TOPOLOGY_STATS_SAMPLE_RATE, 1.0);
        // Idle executors sleep at once instead of spinning first, so that all fit on a small machine.
        config.put(Config.TOPOLOGY_BOLT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 1);
        config.put(Config.TOPOLOGY_SPOUT_WAIT_PROGRESSIVE_LEVEL2_COUNT, 1);
        cluster.submitTopology(name, config, builder.createTopology());
    }

    /** Nimbus's figures, under the names that Storm UI's `/api/v1/topology/ID` gives them. */
    private static Map<String, Object> page(TopologyPageInfo info) {
        List<Object> spouts = new ArrayList<>();
        new TreeMap<>(info.get_id_to_spout_agg_stats())
                .forEach((id, stats) -> spouts.add(component("spoutId", id, stats)));
        List<Object> bolts = new ArrayList<>();
        new TreeMap<>(info.get_id_to_bolt_agg_stats()).forEach((id, stats) -> {
            var own = stats.get_specific_stats().get_bolt();
            Map<String, Object> bolt = component("boltId", id, stats);
            bolt.put("executed", own.get_executed());
            bolt.put("executeLatency", String.format("%.3f", own.get_execute_latency_ms()));
            bolt.put("capacity", String.format("%.3f", own.get_capacity()));
            bolts.add(bolt);
        });
        Map<String, Object> config = new TreeMap<>((Map<String, Object>) JSONValue.parse(info.get_topology_conf()));
        config.keySet().retainAll(List.of(Config.TOPOLOGY_MAX_SPOUT_PENDING, Config.TOPOLOGY_ACKER_EXECUTORS));
        return new TreeMap<>(Map.of(
                "name",
                info.get_name(),
                "window",
                ":all-time",
                "uptimeSeconds",
                info.get_uptime_secs(),
                "workersTotal",
                info.get_num_workers(),
                "spouts",
                spouts,
                "bolts",
                bolts,
                "configuration",
                config));
    }

    private static Map<String, Object> component(String key, String id, ComponentAggregateStats stats) {
        var common = stats.get_common_stats();
        return new TreeMap<>(Map.of(
                key,
                id,
                "executors",
                common.get_num_executors(),
                "tasks",
                common.get_num_tasks(),
                "emitted",
                common.get_emitted(),
                "acked",
                common.get_acked()));
    }

    /** Emits row n no earlier than n / rate after its first poll, as a reader of a queue would. */
    static final class Paced extends BaseRichSpout {
        private final String topology;
        private final List<Object> keys;
        private final int rate;
        private transient SpoutOutputCollector collector;
        private long began;
        private long sent;

        Paced(String topology, List<Object> keys, int rate) {
            this.topology = topology;
            this.keys = keys;
            this.rate = rate;
        }

        @Override
        public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector out) {
            collector = out;
        }

        @Override
        public void nextTuple() {
            long now = System.nanoTime();
            began = sent == 0 ? now : began;
            if (now - began >= sent * 1_000_000_000 / rate) {
                collector.emit(List.of(keys.get((int) (sent++ % keys.size()))), now);
            }
        }

        @Override
        public void ack(Object emittedAt) {
            long now = System.nanoTime();
            ACKS.get(topology).add(new long[] {now, now - (long) emittedAt});
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key"));
        }
    }

    static final class Sleeper extends BaseBasicBolt {
        private final int shortest;
        private final int longest;
        private final boolean passesOn;

        Sleeper(int shortest, int longest, boolean passesOn) {
            this.shortest = shortest;
            this.longest = longest;
            this.passesOn = passesOn;
        }

        @Override
        public void execute(Tuple input, BasicOutputCollector collector) {
            Utils.sleep(ThreadLocalRandom.current().nextInt(shortest, longest + 1));
            if (passesOn) {
                collector.emit(input.getValues());
            }
        }

        @Override
        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("key"));
        }
    }
}
