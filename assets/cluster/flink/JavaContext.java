package stormglass.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.storm.Constants;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.NullStruct;
import org.apache.storm.generated.SpoutSpec;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.StreamInfo;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;

/** What Storm would tell a Java component about its task, filled in from the plan. */
final class JavaContext {
    private JavaContext() {}

    static Map<String, Object> config(JsonNode given) throws IOException {
        Map<String, Object> config = new HashMap<>(Utils.readDefaultConfig());
        config.putAll(Values.decodeMap(given));
        return config;
    }

    static TopologyContext of(Subtask subtask, Map<String, Object> config) {
        Map<String, List<Integer>> tasks = new HashMap<>();
        Plan.JOB
                .taskToComponent()
                .forEach((task, id) ->
                        tasks.computeIfAbsent(id, it -> new ArrayList<>()).add(task));
        Map<Integer, String> components = new HashMap<>(Plan.JOB.taskToComponent());
        components.put((int) Constants.SYSTEM_TASK_ID, Constants.SYSTEM_COMPONENT_ID);
        String scratch = System.getProperty("java.io.tmpdir");
        StormMetricRegistry metrics = new StormMetricRegistry();
        metrics.start(config, 0);
        return new TopologyContext(
                topology(),
                config,
                components,
                tasks,
                fields(),
                new HashMap<>(),
                Plan.JOB.name(),
                scratch,
                scratch,
                subtask.taskId,
                0,
                List.of(subtask.taskId),
                Map.of(WorkerTopologyContext.SHARED_EXECUTOR, Executors.newCachedThreadPool()),
                new HashMap<>(),
                new HashMap<>(),
                new HashMap<>(),
                new AtomicBoolean(),
                metrics);
    }

    private static Map<String, Map<String, Fields>> fields() {
        Map<String, Map<String, Fields>> fields = new HashMap<>();
        Plan.JOB.operators().forEach(operator -> fields.put(operator.id(), new HashMap<>()));
        Plan.JOB
                .streams()
                .forEach(it -> fields.computeIfAbsent(it.component(), id -> new HashMap<>())
                        .put(it.id(), new Fields(it.fields())));
        fields.put(Constants.SYSTEM_COMPONENT_ID, Map.of(Constants.SYSTEM_TICK_STREAM_ID, new Fields("rate_secs")));
        return fields;
    }

    /** The shape of the topology, without its components' objects. */
    private static StormTopology topology() {
        StormTopology topology = new StormTopology(new HashMap<>(), new HashMap<>(), new HashMap<>());
        for (Plan.Operator operator : Plan.JOB.operators()) {
            ComponentCommon common = new ComponentCommon(new HashMap<>(), new HashMap<>());
            common.set_parallelism_hint(operator.tasks());
            for (int at : operator.streams()) {
                Plan.Stream stream = Plan.JOB.streams().get(at);
                common.put_to_streams(stream.id(), new StreamInfo(stream.fields(), stream.direct()));
            }
            for (Plan.Input input : operator.inputs()) {
                Plan.Stream stream = Plan.JOB.streams().get(input.stream());
                common.put_to_inputs(new GlobalStreamId(stream.component(), stream.id()), grouping(input, stream));
            }
            ComponentObject none = ComponentObject.serialized_java(new byte[0]);
            if (operator.spout()) {
                topology.put_to_spouts(operator.id(), new SpoutSpec(none, common));
            } else {
                topology.put_to_bolts(operator.id(), new Bolt(none, common));
            }
        }
        return topology;
    }

    private static Grouping grouping(Plan.Input input, Plan.Stream stream) {
        return switch (input.routing()) {
            case REBALANCE -> Grouping.shuffle(new NullStruct());
            case SHUFFLE -> Grouping.none(new NullStruct());
            case FORWARD -> Grouping.local_or_shuffle(new NullStruct());
            case BROADCAST -> Grouping.all(new NullStruct());
            case DIRECT -> Grouping.direct(new NullStruct());
            case PARTIAL_KEY -> Grouping.custom_serialized(new byte[0]);
            case HASH, GLOBAL ->
                Grouping.fields(input.key().stream().map(stream.fields()::get).toList());
        };
    }
}
