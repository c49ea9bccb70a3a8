package stormglass.bridge;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.hooks.BaseWorkerHook;
import org.apache.storm.spout.MultiScheme;
import org.apache.storm.spout.RawScheme;
import org.apache.storm.spout.Scheme;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.thrift.TBase;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.ReflectionUtils;
import org.apache.storm.utils.Utils;

/** Methods that older Storms had. Translated code calls these instead, with the instance as the first argument. */
public final class OldMethods {
    private OldMethods() {}

    public static GlobalStreamId getSourceGlobalStreamid(Tuple tuple) {
        return new GlobalStreamId(tuple.getSourceComponent(), tuple.getSourceStreamId());
    }

    public static List<Object> deserialize(Scheme scheme, byte[] bytes) {
        return scheme.deserialize(bytes == null ? null : ByteBuffer.wrap(bytes));
    }

    public static Iterable<List<Object>> deserialize(MultiScheme scheme, byte[] bytes) {
        return scheme.deserialize(bytes == null ? null : ByteBuffer.wrap(bytes));
    }

    public static int listHashCode(List<?> values) {
        return values == null ? 1 : Arrays.deepHashCode(values.toArray());
    }

    public static void setTopologyStrategy(Config config, Class<?> strategy) {
        if (strategy != null) {
            config.put(Config.TOPOLOGY_SCHEDULER_STRATEGY, strategy.getName());
        }
    }

    // Of Utils.

    public static Map<String, Object> readDefaultConfig() {
        return OldSettings.withDefaults(Utils.readDefaultConfig());
    }

    public static Map<String, Object> readStormConfig() {
        return OldSettings.withDefaults(Utils.readStormConfig());
    }

    public static Object newInstance(String className) {
        return ReflectionUtils.newInstance(className);
    }

    public static Object newInstance(Class<?> type) {
        return ReflectionUtils.newInstance(type);
    }

    /** Storm 2's takes only Thrift's objects. */
    public static byte[] serialize(Object object) {
        return object instanceof TBase ? Utils.serialize(object) : Utils.javaSerialize(object);
    }

    public static Object deserialize(byte[] bytes, Class<?> type) {
        return TBase.class.isAssignableFrom(type) ? Utils.deserialize(bytes, type) : Utils.javaDeserialize(bytes, type);
    }

    public static Object deserialize(byte[] bytes) {
        return Utils.javaDeserialize(bytes, Object.class);
    }

    /** For calls of the form {@code super.method()}. */
    public static final class Super {
        private Super() {}

        public static void start(BaseWorkerHook hook, Map<?, ?> config, WorkerTopologyContext context) {}

        public static List<Object> deserialize(RawScheme scheme, byte[] bytes) {
            return new Values((Object) bytes);
        }
    }
}
