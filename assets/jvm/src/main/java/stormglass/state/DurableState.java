package stormglass.state;

import java.util.AbstractMap;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.storm.Config;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.state.DefaultStateSerializer;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.state.Serializer;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.utils.Utils;
import stormglass.load.ContextClasses;
import stormglass.values.Wire;

/**
 * Stands in for the state of Storm's Redis and HBase providers. Like them it keeps bytes, so that a
 * value which is changed after its {@code put} is not stored, and it keeps what is prepared or committed.
 */
public final class DurableState<K, V> implements KeyValueState<K, V> {
    private static final byte[] DELETED = {};

    /** The part that lies in the store. */
    static final class Table {
        final Map<byte[], byte[]> committed = byBytes();
        final Map<byte[], byte[]> prepared = byBytes();
        Long committedTxid;
        Long preparedTxid;
    }

    private final Table table;
    private final Serializer<K> keys;
    private final Serializer<V> values;
    /** Since the last checkpoint. They die with the task. */
    private final Map<byte[], byte[]> changes = byBytes();

    DurableState(Table table, Map<String, Object> config, TopologyContext context) {
        this.table = table;
        keys = serializer("key", config, context);
        values = serializer("value", config, context);
    }

    private static Map<byte[], byte[]> byBytes() {
        return new ConcurrentSkipListMap<>(Arrays::compareUnsigned);
    }

    /** As the provider's settings name it, for a {@code key} or a {@code value}. */
    private static <T> Serializer<T> serializer(String part, Map<String, Object> config, TopologyContext context) {
        Object parsed =
                config.get(Config.TOPOLOGY_STATE_PROVIDER_CONFIG) instanceof String json ? JSONValue.parse(json) : null;
        Map<?, ?> settings = parsed instanceof Map<?, ?> map ? map : Map.of();
        try {
            if (settings.get(part + "SerializerClass") instanceof String name) {
                return Wire.as(
                        ContextClasses.forName(name).getDeclaredConstructor().newInstance());
            }
            List<Class<?>> registered = new ArrayList<>();
            if (settings.get(part + "Class") instanceof String name) {
                registered.add(ContextClasses.forName(name));
            }
            // Flink gives a task none of Storm's defaults, and Kryo needs some.
            Map<String, Object> whole = new HashMap<>(config);
            if (whole.get(Config.TOPOLOGY_KRYO_FACTORY) == null) {
                Utils.readDefaultConfig().forEach(whole::putIfAbsent);
            }
            return new DefaultStateSerializer<>(whole, context, registered);
        } catch (ReflectiveOperationException error) {
            throw new IllegalArgumentException(Config.TOPOLOGY_STATE_PROVIDER_CONFIG + " names " + error, error);
        }
    }

    @Override
    public void put(K key, V value) {
        changes.put(keys.serialize(key), values.serialize(value));
    }

    @Override
    public V get(K key) {
        byte[] name = keys.serialize(key);
        byte[] value = changes.getOrDefault(name, table.prepared.getOrDefault(name, table.committed.get(name)));
        return value == null || value == DELETED ? null : values.deserialize(value);
    }

    @Override
    public V get(K key, V otherwise) {
        V value = get(key);
        return value == null ? otherwise : value;
    }

    @Override
    public V delete(K key) {
        V value = get(key);
        changes.put(keys.serialize(key), DELETED);
        return value;
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() {
        Map<byte[], byte[]> all = byBytes();
        List.of(table.committed, table.prepared, changes).forEach(layer -> apply(layer, all));
        return all.entrySet().stream()
                .<Map.Entry<K, V>>map(it ->
                        new AbstractMap.SimpleEntry<>(keys.deserialize(it.getKey()), values.deserialize(it.getValue())))
                .iterator();
    }

    private static void apply(Map<byte[], byte[]> layer, Map<byte[], byte[]> target) {
        layer.forEach((key, value) -> target.compute(key, (same, old) -> value == DELETED ? null : value));
    }

    @Override
    public void prepareCommit(long txid) {
        if (table.committedTxid != null && txid <= table.committedTxid) {
            throw new IllegalStateException(
                    "cannot prepare checkpoint " + txid + " after committing " + table.committedTxid);
        }
        table.prepared.putAll(changes);
        table.preparedTxid = txid;
        changes.clear();
    }

    @Override
    public void commit(long txid) {
        if (table.preparedTxid != null && txid != table.preparedTxid) {
            throw new IllegalStateException(
                    "cannot commit checkpoint " + txid + " after preparing " + table.preparedTxid);
        }
        apply(table.prepared, table.committed);
        table.prepared.clear();
        table.committedTxid = txid;
    }

    @Override
    public void commit() {
        apply(changes, table.committed);
        changes.clear();
    }

    @Override
    public void rollback() {
        table.prepared.clear();
        table.preparedTxid = table.committedTxid;
        changes.clear();
    }
}
