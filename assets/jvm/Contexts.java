package stormglass.host;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.SpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.StreamInfo;
import org.apache.storm.hooks.ITaskHook;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;

/** Storm's contexts, filled from the tables of the run, which a scenario may have changed. */
final class Contexts {
    private static final int WORKER_PORT = 6700;
    private static final Map<String, Object> DEFAULTS = Utils.readDefaultConfig();
    private static final StormMetricRegistry METRICS = new StormMetricRegistry();

    private static volatile StormTopology imported = emptyTopology();
    private static volatile WorkerTopologyContext latest;

    private Contexts() {}

    static void remember(StormTopology topology) {
        imported = topology;
    }

    /** A grouping is told nothing of the run, so it borrows a task's view, or else the import's. */
    static WorkerTopologyContext forGrouping() {
        if (latest != null) {
            return latest;
        }
        Map<String, Map<String, Fields>> fields = new HashMap<>();
        imported.get_spouts().forEach((id, spout) -> fields.put(id, fieldsOf(spout.get_common())));
        imported.get_bolts().forEach((id, bolt) -> fields.put(id, fieldsOf(bolt.get_common())));
        return new WorkerTopologyContext(imported, DEFAULTS, Map.of(), Map.of(), fields, "stormglass",
                null, null, WORKER_PORT, List.of(), Map.of(), Map.of());
    }

    static TopologyContext forTask(Map<String, Object> task) {
        boolean isFlink = (Boolean) task.get("restricted");
        Map<String, Object> config = new HashMap<>(isFlink ? Map.of() : DEFAULTS);
        config.putAll(Wire.as(task.get("config")));

        Map<String, List<Integer>> tasks = Wire.as(task.get("tasks"));
        Map<Integer, String> owners = new HashMap<>(Map.of(-1, "__system"));
        tasks.forEach((id, numbers) -> numbers.forEach(number -> owners.put(number, id)));
        Map<String, ComponentCommon> commons = commons(Wire.as(task.get("streams")), Wire.as(task.get("edges")));
        Map<String, Map<String, Fields>> fields = new HashMap<>();
        commons.forEach((id, common) -> fields.put(id, fieldsOf(common)));
        fields.put("__system", Map.of("__tick", new Fields("rate_secs")));

        TopologyContext context = new TopologyContext(topologyOf(commons), config, owners, tasks, fields,
                new HashMap<>(), (String) task.get("topology_id"), isFlink ? null : System.getProperty("user.dir"),
                isFlink ? null : System.getProperty("java.io.tmpdir"), (Integer) task.get("task_id"),
                isFlink ? null : WORKER_PORT, Wire.as(task.get("worker_tasks")), new HashMap<>(), new HashMap<>(),
                new ConcurrentHashMap<>(), new HashMap<>(), new AtomicBoolean(), METRICS) {
            @Override
            public void addTaskHook(ITaskHook hook) {
                refuseOnFlink(isFlink, "task hooks");
                super.addTaskHook(hook);
            }

            @Override
            @SuppressWarnings("deprecation")
            public <T extends org.apache.storm.metric.api.IMetric> T registerMetric(String name, T metric, int seconds) {
                refuseOnFlink(isFlink, "registering metrics");
                return super.registerMetric(name, metric, seconds);
            }
        };
        latest = context;
        return context;
    }

    private static void refuseOnFlink(boolean isFlink, String call) {
        if (isFlink) {
            throw new UnsupportedOperationException("Flink's Storm layer does not support " + call);
        }
    }

    /** Each edge is its sender, stream, receiver, the name of its grouping, and its key fields. */
    private static Map<String, ComponentCommon> commons(
            Map<String, Map<String, List<String>>> streams, List<List<Object>> edges) {
        Map<String, ComponentCommon> commons = new HashMap<>();
        streams.forEach((id, ofComponent) -> ofComponent.forEach((stream, names) ->
                common(commons, id).put_to_streams(stream, new StreamInfo(names, false))));
        streams.keySet().forEach(id -> common(commons, id));
        for (List<Object> edge : edges) {
            GlobalStreamId from = new GlobalStreamId((String) edge.get(0), (String) edge.get(1));
            common(commons, (String) edge.get(2)).put_to_inputs(from, grouping((String) edge.get(3), Wire.as(edge.get(4))));
        }
        return commons;
    }

    private static ComponentCommon common(Map<String, ComponentCommon> commons, String id) {
        return commons.computeIfAbsent(id, unseen -> new ComponentCommon(new HashMap<>(), new HashMap<>()));
    }

    private static Grouping grouping(String name, List<String> fields) {
        return switch (name) {
            case "fields", "global" -> Grouping.fields(new ArrayList<>(fields));
            case "shuffle" -> Grouping.shuffle(new NullStruct());
            case "all" -> Grouping.all(new NullStruct());
            case "none" -> Grouping.none(new NullStruct());
            case "direct" -> Grouping.direct(new NullStruct());
            case "local_or_shuffle" -> Grouping.local_or_shuffle(new NullStruct());
            default -> Grouping.custom_serialized(new byte[0]);
        };
    }

    private static StormTopology topologyOf(Map<String, ComponentCommon> commons) {
        StormTopology topology = emptyTopology();
        commons.forEach((id, common) -> {
            if (imported.get_spouts().containsKey(id)) {
                topology.put_to_spouts(id, new SpoutSpec(null, common));
            } else {
                topology.put_to_bolts(id, new Bolt(null, common));
            }
        });
        return topology;
    }

    private static StormTopology emptyTopology() {
        return new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
    }

    private static Map<String, Fields> fieldsOf(ComponentCommon common) {
        Map<String, Fields> fields = new HashMap<>();
        common.get_streams().forEach((id, stream) -> fields.put(id, new Fields(stream.get_output_fields())));
        return fields;
    }
}
