package real;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.storm.Config;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.info.BoltExecuteInfo;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.hooks.info.SpoutFailInfo;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** What the tasks of one topology have received. */
public final class Observed {
    private static final Map<Object, Observed> BY_TOPOLOGY = new ConcurrentHashMap<>();

    record Received(String bolt, String from, String stream, List<Object> values) {}

    final Queue<Received> tuples = new ConcurrentLinkedQueue<>();
    final Map<String, Integer> acked = new ConcurrentHashMap<>();
    final Map<String, Integer> failed = new ConcurrentHashMap<>();
    private volatile long lastEvent;

    static Observed of(Object topology) {
        return BY_TOPOLOGY.computeIfAbsent(topology, unseen -> new Observed());
    }

    /** False until something has happened. */
    boolean isQuietFor(int seconds) {
        return lastEvent != 0 && System.currentTimeMillis() - lastEvent > 1000 * seconds;
    }

    boolean hasBegun() {
        return lastEvent != 0;
    }

    /** Storm calls {@code boltExecute} only when {@code execute} has returned, so a tuple whose call hangs is not seen. */
    public static final class Hook extends BaseTaskHook {
        private Observed observed;
        private String component;

        @Override
        public void prepare(Map<String, Object> conf, TopologyContext context) {
            observed = of(conf.get(Config.TOPOLOGY_NAME));
            component = context.getThisComponentId();
        }

        @Override
        public void emit(EmitInfo info) {
            if (!Utils.isSystemId(info.stream)) {
                observed.lastEvent = System.currentTimeMillis();
            }
        }

        @Override
        public void boltExecute(BoltExecuteInfo info) {
            Tuple it = info.tuple;
            if (!Utils.isSystemId(it.getSourceStreamId())) {
                observed.tuples.add(new Received(
                        component, it.getSourceComponent(), it.getSourceStreamId(), new ArrayList<>(it.getValues())));
                observed.lastEvent = System.currentTimeMillis();
            }
        }

        @Override
        public void spoutAck(SpoutAckInfo info) {
            observed.acked.merge(component, 1, Integer::sum);
        }

        @Override
        public void spoutFail(SpoutFailInfo info) {
            observed.failed.merge(component, 1, Integer::sum);
        }
    }
}
