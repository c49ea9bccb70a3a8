package stormglass.state;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Registration;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.apache.storm.state.State;
import org.apache.storm.state.StateProvider;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.TupleImpl;
import stormglass.jdk.Hooks;
import stormglass.threads.SimulatedThread;
import stormglass.threads.Stacks.Refusal;

/** What one run keeps outside its workers, so that it outlives them: bolts' state, and Trident's ZooKeeper. */
public final class Stores {
    /** A run. */
    public interface Owner {
        Stores stores();
    }

    /** JSON by path. */
    public final NavigableMap<String, String> zooKeeper = new ConcurrentSkipListMap<>();

    private final Map<String, DurableState.Table> tables = new ConcurrentHashMap<>();

    /** Those of the run that the calling code belongs to. */
    public static Stores current() {
        SimulatedThread self = SimulatedThread.current();
        if (self == null || !(self.listener() instanceof Owner run)) {
            throw new Refusal("Storm's state stores and its ZooKeeper exist only while the topology runs");
        }
        return run.stores();
    }

    /** Takes the place of the call by which Storm's {@code StateFactory} asks a provider. */
    public static State newState(
            StateProvider provider, String namespace, Map<String, Object> config, TopologyContext context) {
        for (Class<?> type = provider.getClass(); type != null; type = type.getSuperclass()) {
            if (type.getName().matches("org\\.apache\\.storm\\.(redis|hbase)\\..*")) {
                DurableState.Table table =
                        current().tables.computeIfAbsent(namespace, unseen -> new DurableState.Table());
                return new DurableState<>(table, config, context);
            }
        }
        return provider.newState(namespace, config, context);
    }

    /** The Kryo of Storm's state serializer, which finds classes by name. */
    public static final class WorkerKryo extends Kryo {
        public WorkerKryo() {
            setClassLoader(Hooks.currentThread().getContextClassLoader());
        }

        /** Persistent windows store tuples, and the host's are of a subclass. */
        @Override
        @SuppressWarnings("rawtypes")
        public Registration getRegistration(Class type) {
            return super.getRegistration(
                    type != null && TupleImpl.class.isAssignableFrom(type) ? TupleImpl.class : type);
        }
    }
}
