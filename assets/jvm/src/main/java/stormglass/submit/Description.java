package stormglass.submit;

import static stormglass.values.Wire.list;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.ComponentCommon;
import org.apache.storm.generated.ComponentObject;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.grouping.PartialKeyGrouping;
import org.apache.storm.spout.ShellSpout;
import org.apache.storm.task.ShellBolt;
import org.apache.storm.topology.BaseStatefulBoltExecutor;
import org.apache.storm.topology.BasicBoltExecutor;
import org.apache.storm.topology.WindowedBoltExecutor;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;
import stormglass.threads.Stacks.Refusal;
import stormglass.values.PrivateFields;
import stormglass.values.Wire;

/** A submitted topology as plain values. The other half is import.rs. */
public final class Description {
    private Description() {}

    static Map<String, Object> of(Submission submission) {
        StormTopology topology = submission.topology();
        List<Object> components = new ArrayList<>();
        topology.get_spouts()
                .forEach((id, spout) ->
                        components.add(component(id, true, spout.get_spout_object(), spout.get_common())));
        topology.get_bolts()
                .forEach((id, bolt) -> components.add(component(id, false, bolt.get_bolt_object(), bolt.get_common())));
        Map<String, Object> description = new HashMap<>(Map.of("name", submission.name(), "components", components));
        description.put("config", submission.config());
        description.put("groupings", submission.groupings());
        return description;
    }

    private static Map<String, Object> component(
            String id, boolean isSpout, ComponentObject object, ComponentCommon common) {
        List<Object> streams = new ArrayList<>();
        common.get_streams()
                .forEach((stream, info) ->
                        streams.add(list(stream, new ArrayList<>(info.get_output_fields()), info.is_direct())));
        List<Object> inputs = new ArrayList<>();
        common.get_inputs()
                .forEach((from, grouping) -> inputs.add(input(from.get_componentId(), from.get_streamId(), grouping)));

        Map<String, Object> component = new HashMap<>(Map.of("id", id, "is_spout", isSpout));
        component.put("streams", streams);
        component.put("inputs", inputs);
        component.put("parallelism", Math.max(1, common.get_parallelism_hint()));
        component.put("config", common.get_json_conf());
        if (object.is_set_shell()) {
            component.put(
                    "command",
                    list(
                            object.get_shell().get_execution_command(),
                            object.get_shell().get_script()));
        } else if (object.is_set_serialized_java()) {
            describeCode(object.get_serialized_java(), component);
        } else {
            throw new Refusal("`" + id + "` is a Thrift JavaObject; add it with a TopologyBuilder");
        }
        return component;
    }

    private static void describeCode(byte[] serialized, Map<String, Object> component) {
        Object code = unwrap(Utils.javaDeserialize(serialized, Serializable.class));
        component.put("serialized", Wire.textOf(serialized));
        String operations = Operations.describe(code);
        component.put("class", operations != null ? operations : code.getClass().getName());
        // Storm's shell classes live by the wall clock, and end the JVM when a child is late.
        for (Class<?> shell : List.of(ShellBolt.class, ShellSpout.class)) {
            if (shell.isInstance(code)) {
                component.put("command", list(Wire.<Object[]>as(PrivateFields.get(code, "command"))));
                Map<String, String> env = PrivateFields.get(code, "env");
                component.put("env", env == null ? null : new HashMap<>(env));
            }
        }
    }

    private static Map<String, Object> input(String from, String stream, Grouping grouping) {
        String type = grouping.getSetField().getFieldName();
        Map<String, Object> input = new HashMap<>(Map.of("from", from, "stream", stream, "type", type));
        if (grouping.is_set_fields()) {
            input.put("fields", new ArrayList<>(grouping.get_fields()));
        } else if (grouping.is_set_custom_serialized()) {
            input.put("serialized", Wire.textOf(grouping.get_custom_serialized()));
            Fields key = partialKeyOf(Utils.javaDeserialize(grouping.get_custom_serialized(), Serializable.class));
            if (key != null) {
                input.putAll(Map.of("type", "partial_key", "fields", new ArrayList<>(key.toList())));
            }
        }
        return input;
    }

    /** The key of what {@code partialKeyGrouping} makes, which every runtime has a rule for; else null. */
    private static Fields partialKeyOf(Object grouping) {
        Class<?> type = PartialKeyGrouping.class;
        boolean isStock = grouping.getClass() == type
                && PrivateFields.get(grouping, "assignmentCreator").getClass().getEnclosingClass() == type
                && PrivateFields.get(grouping, "targetSelector").getClass().getEnclosingClass() == type;
        return isStock ? PrivateFields.get(grouping, "fields") : null;
    }

    /** The user's own object within what a TopologyBuilder made of it. */
    public static Object unwrap(Object code) {
        boolean isWrapper = code instanceof BasicBoltExecutor
                || code instanceof WindowedBoltExecutor
                || code instanceof BaseStatefulBoltExecutor;
        return isWrapper ? unwrap(PrivateFields.get(code, "bolt")) : code;
    }
}
