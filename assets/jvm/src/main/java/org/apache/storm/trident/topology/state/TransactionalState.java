package org.apache.storm.trident.topology.state;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import stormglass.state.Stores;

/** Hides Storm's class of this name, which connects to ZooKeeper. Data goes through JSON, as it does there. */
public class TransactionalState {
    private final NavigableMap<String, String> nodes = Stores.current().zooKeeper;
    private final String root;

    protected TransactionalState(Map<String, Object> config, String id, String part) {
        root = "/" + id + "/" + part + "/";
    }

    public static TransactionalState newUserState(Map<String, Object> config, String id) {
        return new TransactionalState(config, id, "user");
    }

    public static TransactionalState newCoordinatorState(Map<String, Object> config, String id) {
        return new TransactionalState(config, id, "coordinator");
    }

    public void setData(String path, Object data) {
        nodes.put(root + path, JSONValue.toJSONString(data));
    }

    /** Null also where the text is no JSON. */
    public Object getData(String path) {
        String json = nodes.get(root + path);
        return json == null ? null : JSONValue.parse(json);
    }

    public void mkdir(String path) {
        nodes.putIfAbsent(root + path, "null");
    }

    public List<String> list(String path) {
        String parent = root + (path.isEmpty() ? "" : path + "/");
        return new ArrayList<>(nodes.subMap(parent, parent + Character.MAX_VALUE).keySet().stream()
                .map(below -> below.substring(parent.length()).split("/")[0])
                .distinct()
                .toList());
    }

    public void delete(String path) {
        nodes.remove(root + path);
    }

    public void close() {}
}
