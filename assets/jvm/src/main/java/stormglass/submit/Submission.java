package stormglass.submit;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.storm.generated.Bolt;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.generated.Grouping;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.Utils;
import stormglass.values.Wire;

/**
 * What the user's code has built.
 *
 * @param config a map, or its JSON text
 * @param isLocal whether it went to a LocalCluster
 * @param groupings the serialized custom groupings of a Flux definition
 */
public record Submission(String name, Object config, StormTopology topology, boolean isLocal, List<Object> groupings) {
    /** Stands for the whole topology where settings are kept by component. */
    public static final String TOPOLOGY = "";

    /** Serialized. */
    public List<Object> workerHooks() {
        List<Object> hooks = new ArrayList<>();
        for (ByteBuffer hook : topology.is_set_worker_hooks() ? topology.get_worker_hooks() : List.<ByteBuffer>of()) {
            hooks.add(Wire.textOf(Utils.toByteArray(hook.duplicate())));
        }
        return hooks;
    }

    /** Serialized, or null. {@code place} is a position in {@link #groupings}, or a receiver, a sender and a stream. */
    public Object grouping(Object place) {
        if (place instanceof Integer position) {
            return groupings.get(position);
        }
        List<String> edge = Wire.as(place);
        Bolt bolt = topology.get_bolts().get(edge.get(0));
        Grouping grouping =
                bolt == null ? null : bolt.get_common().get_inputs().get(new GlobalStreamId(edge.get(1), edge.get(2)));
        return grouping != null && grouping.is_set_custom_serialized()
                ? Wire.textOf(grouping.get_custom_serialized())
                : null;
    }

    /** The settings that a component declares, or those of the {@link #TOPOLOGY}. */
    public Map<String, Object> settingsOf(String id) {
        if (id.equals(TOPOLOGY)) {
            return config instanceof String json ? Utils.parseJson(json) : Wire.as(config);
        }
        boolean isKnown =
                topology.get_bolts().containsKey(id) || topology.get_spouts().containsKey(id);
        return Utils.parseJson(isKnown ? Utils.getComponentCommon(topology, id).get_json_conf() : null);
    }

    /** By component and key, each setting's {@link #textOf text}. */
    Map<String, Object> settingsAsText() {
        List<String> ids = new ArrayList<>(topology.get_bolts().keySet());
        ids.addAll(topology.get_spouts().keySet());
        ids.add(TOPOLOGY);
        Map<String, Object> all = new HashMap<>();
        for (String id : ids) {
            Map<String, String> texts = new HashMap<>();
            settingsOf(id).forEach((key, value) -> texts.put(key, textOf(value)));
            all.put(id, texts);
        }
        return all;
    }

    /** The same whether or not a setting has been through JSON and the engine. */
    public static String textOf(Object setting) {
        if (setting instanceof Map<?, ?> map) {
            Map<String, String> sorted = new TreeMap<>();
            map.forEach((key, value) -> sorted.put(String.valueOf(key), textOf(value)));
            return sorted.toString();
        }
        return setting instanceof List<?> list
                ? list.stream().map(Submission::textOf).toList().toString()
                : String.valueOf(setting instanceof Number number ? (Object) number.doubleValue() : setting);
    }
}
