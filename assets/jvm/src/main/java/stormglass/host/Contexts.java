package stormglass.host;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.Config;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.SpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.StreamInfo;
import org.apache.storm.hooks.IWorkerHook;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;
import stormglass.bridge.OldSettings;
import stormglass.values.Wire;

/** One worker's view of the topology, from the tables of the run, which a scenario may have changed. */
final class Contexts {
    private static final int FIRST_PORT = 6700;
    private static final int SYSTEM_TASK = -1;
    private static final Map<String, Object> DEFAULTS = Utils.readDefaultConfig();

    final StormTopology topology = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
    final Map<Integer, String> owners = new HashMap<>(Map.of(SYSTEM_TASK, "__system"));
    final Map<String, List<Integer>> tasks;
    final Map<String, Map<String, Fields>> fields = new HashMap<>();
    final List<Integer> workerTasks;
    final Map<String, Object> config;
    final String stormId;
    /** Flink's Storm layer, whose context knows no worker. */
    final boolean isRestricted;

    final String codeFolder;
    final String pidFolder;
    final Integer port;

    private final Worker worker;
    private final Settings settings;

    Contexts(Worker worker, Map<String, Object> description) {
        this.worker = worker;
        settings = worker.run.settings;
        isRestricted = (Boolean) description.get("restricted");
        tasks = Wire.as(description.get("tasks"));
        tasks.forEach((id, numbers) -> numbers.forEach(number -> owners.put(number, id)));
        workerTasks = Wire.as(description.get("worker_tasks"));
        String name = (String) description.get("topology_id");
        stormId = settings.isFlink ? name : name + "-1-" + settings.epoch / 1_000_000_000;
        if (!settings.isFlink) {
            workerTasks.add(0, SYSTEM_TASK);
        }
        codeFolder = isRestricted ? null : System.getProperty("user.dir");
        pidFolder = isRestricted ? null : System.getProperty("java.io.tmpdir");
        port = isRestricted ? null : FIRST_PORT + (Integer) description.get("worker");
        config = overDefaults(settings.config, name);
        fields.put("__system", Map.of("__tick", new Fields("rate_secs")));
        Wire.<Map<String, Map<String, List<String>>>>as(description.get("streams"))
                .forEach(this::addComponent);
        // Each edge is its sender, stream, receiver, the name of its grouping, and its key fields.
        for (List<Object> edge : settings.edges) {
            GlobalStreamId from = new GlobalStreamId((String) edge.get(0), (String) edge.get(1));
            Bolt reader = topology.get_bolts().get(edge.get(2));
            if (reader != null) {
                reader.get_common().put_to_inputs(from, grouping((String) edge.get(3), Wire.as(edge.get(4))));
            }
        }
    }

    private void addComponent(String id, Map<String, List<String>> streams) {
        ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
        fields.put(id, new HashMap<>());
        streams.forEach((stream, names) -> {
            common.put_to_streams(stream, new StreamInfo(names, false));
            fields.get(id).put(stream, new Fields(names));
        });
        if (settings.spouts.contains(id)) {
            topology.put_to_spouts(id, new SpoutSpec(null, common));
        } else if (!Utils.isSystemId(id)) {
            topology.put_to_bolts(id, new Bolt(null, common));
        }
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

    private Map<String, Object> overDefaults(Map<String, Object> given, Object name) {
        Map<String, Object> all = new HashMap<>(isRestricted ? Map.of() : DEFAULTS);
        if (name != null) {
            all.put(Config.TOPOLOGY_NAME, name);
        }
        if (!settings.isFlink) {
            all.put(Config.STORM_ID, stormId);
        }
        all.putAll(settings.isFlink ? given : OldSettings.asSubmitted(given));
        return all;
    }

    /** What a component's {@code prepare} or {@code open} is given. */
    Map<String, Object> configOf(Map<String, Object> description) {
        return overDefaults(Wire.as(description.get("config")), description.get("topology_id"));
    }

    /** Nimbus adds each component's registrations to the topology's. */
    Map<String, Object> serializerConfig() {
        Map<String, Object> merged = new HashMap<>(config);
        for (String key : List.of(Config.TOPOLOGY_KRYO_REGISTER, Config.TOPOLOGY_KRYO_DECORATORS)) {
            Set<Object> all = new LinkedHashSet<>();
            for (Map<String, Object> each : settings.configs) {
                all.addAll(
                        each.get(key) instanceof List<?> listed
                                ? listed
                                : each.get(key) instanceof Map<?, ?> map ? List.of(map) : List.of());
            }
            merged.put(key, new ArrayList<>(all));
        }
        return merged;
    }

    TopologyContext forTask(Task task) {
        return new TaskContext(task, this, settings.isFlink ? task.executor.config : config);
    }

    WorkerTopologyContext forWorker() {
        return new WorkerTopologyContext(
                topology,
                config,
                owners,
                tasks,
                fields,
                stormId,
                codeFolder,
                pidFolder,
                port,
                workerTasks,
                worker.defaultResources,
                worker.userResources);
    }

    /** From Storm 2.6 on, a hook gets a context in which it can set resources. */
    void startHook(IWorkerHook hook) throws ReflectiveOperationException {
        for (Method start : IWorkerHook.class.getMethods()) {
            if (start.getName().equals("start") && start.getParameterTypes()[1] != WorkerTopologyContext.class) {
                var constructor = start.getParameterTypes()[1].getConstructors()[0];
                Object[] known = {
                    topology,
                    config,
                    owners,
                    tasks,
                    fields,
                    stormId,
                    codeFolder,
                    pidFolder,
                    port,
                    workerTasks,
                    worker.defaultResources,
                    worker.userResources
                };
                start.invoke(
                        hook, config, constructor.newInstance(Arrays.copyOf(known, constructor.getParameterCount())));
                return;
            }
        }
        IWorkerHook.class
                .getMethod("start", Map.class, WorkerTopologyContext.class)
                .invoke(hook, config, forWorker());
    }

    DeclaredStream streamOf(String component, String stream) {
        boolean leavesWorker = settings.edges.stream()
                .filter(edge -> edge.get(0).equals(component) && edge.get(1).equals(stream))
                .anyMatch(edge -> !workerTasks.containsAll(tasks.getOrDefault(edge.get(2), List.of())));
        Fields names = fields.get(component).get(stream);
        return new DeclaredStream(names == null ? List.of() : names.toList(), leavesWorker);
    }
}
