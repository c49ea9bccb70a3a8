package stormglass.flink;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import java.io.IOException;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.java.typeutils.runtime.kryo.KryoSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.storm.Config;
import org.apache.storm.serialization.SerializationFactory;
import org.apache.storm.state.InMemoryKeyValueState;
import org.apache.storm.state.State;
import org.apache.storm.state.StateProvider;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IStatefulBolt;
import org.apache.storm.topology.StatefulBoltExecutor;
import org.apache.storm.tuple.TupleImpl;

/** Runs one of Storm's stateful bolts on Flink's checkpoints, in place of Storm's own and their store. */
final class JavaState {
    final IStatefulBolt<State> bolt;

    private final TopologyContext context;
    private final KryoSerializer<Object> serializer = ValueType.newKryo();
    /** By namespace: the bolt's own, and those of its windows. */
    private final Map<String, Store> stores = new ConcurrentHashMap<>();

    private long transaction;

    @SuppressWarnings("unchecked")
    JavaState(StatefulBoltExecutor<?> executor, TopologyContext context) throws ReflectiveOperationException {
        Field inner = StatefulBoltExecutor.class.getDeclaredField("bolt");
        inner.setAccessible(true);
        bolt = (IStatefulBolt<State>) inner.get(executor);
        this.context = context;
    }

    /** {@code saved} is null unless the job is restored. */
    void prepare(Map<String, Object> config, OutputCollector collector, byte[] saved) throws IOException {
        Kryo kryo = serializer.getKryo();
        SerializationFactory.register(kryo, config.get(Config.TOPOLOGY_STATE_KRYO_REGISTER), config, true);
        kryo.register(TupleImpl.class, new TupleSerializer());
        if (saved != null) {
            ((Map<?, ?>) serializer.deserialize(new DataInputDeserializer(saved)))
                    .forEach((namespace, entries) -> ((Map<?, ?>) entries).forEach(store((String) namespace)::put));
        }
        context.setTaskData(Provider.class.getName(), this);
        config.put(Config.TOPOLOGY_STATE_PROVIDER, Provider.class.getName());
        bolt.prepare(config, context, collector);
        bolt.initState(store("bolt"));
    }

    private Store store(String namespace) {
        return stores.computeIfAbsent(namespace, unseen -> new Store());
    }

    /** Lets the bolt finish what it owes a checkpoint. */
    void prepareCheckpoint() {
        bolt.prePrepare(++transaction);
        bolt.preCommit(transaction);
    }

    byte[] save() throws IOException {
        Map<String, Map<Object, Object>> all = new HashMap<>();
        stores.forEach((namespace, store) -> {
            Map<Object, Object> entries = all.computeIfAbsent(namespace, unseen -> new HashMap<>());
            store.forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
        });
        DataOutputSerializer bytes = new DataOutputSerializer(1024);
        serializer.serialize(all, bytes);
        return bytes.getCopyOfBuffer();
    }

    /** Storm's stateful windows construct this by its name. */
    public static final class Provider implements StateProvider {
        @Override
        public State newState(String namespace, Map<String, Object> config, TopologyContext context) {
            return ((JavaState) context.getTaskData(Provider.class.getName())).store(namespace);
        }
    }

    /** Flink's checkpoint is the commit. */
    private static final class Store extends InMemoryKeyValueState<Object, Object> {
        @Override
        public void prepareCommit(long transaction) {}

        @Override
        public void commit(long transaction) {}

        @Override
        public void commit() {}
    }

    /** A persistent window keeps tuples in its state. */
    private final class TupleSerializer extends Serializer<TupleImpl> {
        @Override
        public void write(Kryo kryo, Output out, TupleImpl tuple) {
            kryo.writeClassAndObject(out, new ArrayList<>(tuple.getValues()));
            out.writeString(tuple.getSourceComponent());
            out.writeInt(tuple.getSourceTask());
            out.writeString(tuple.getSourceStreamId());
        }

        @Override
        @SuppressWarnings("unchecked")
        public TupleImpl read(Kryo kryo, Input in, Class<? extends TupleImpl> type) {
            List<Object> values = (List<Object>) kryo.readClassAndObject(in);
            return new TupleImpl(context, values, in.readString(), in.readInt(), in.readString(), JavaCode.NO_ID);
        }
    }
}
