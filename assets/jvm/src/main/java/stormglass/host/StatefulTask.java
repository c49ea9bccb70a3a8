package stormglass.host;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.storm.state.InMemoryKeyValueState;
import org.apache.storm.state.KeyValueState;
import org.apache.storm.topology.StatefulBoltExecutor;
import org.apache.storm.tuple.Tuple;
import stormglass.state.DurableState;
import stormglass.values.PrivateFields;

/** Watches Storm's executor of a stateful bolt, which holds inputs and acks back until a checkpoint. */
final class StatefulTask {
    private final HostedBolt task;
    private final Object state;

    /** The executor has been prepared. */
    @SuppressWarnings("serial")
    StatefulTask(HostedBolt task, StatefulBoltExecutor<?> executor) {
        this.task = task;
        state = PrivateFields.get(executor, "state");
        // BaseStatefulBoltExecutor has a field of this name too, which the subclass's hides.
        Object collector = PrivateFields.get(executor, "collector");
        PrivateFields.set(collector, "ackedTuples", new ConcurrentLinkedQueue<Tuple>() {
            @Override
            public boolean add(Tuple acked) {
                hold(acked, true);
                return super.add(acked);
            }
        });
        PrivateFields.set(executor, "pendingTuples", new ArrayList<Tuple>() {
            @Override
            public boolean add(Tuple beforeInitState) {
                hold(beforeInitState, false);
                return super.add(beforeInitState);
            }

            @Override
            public void clear() {
                forEach(executed -> task.release((Input) executed));
                super.clear();
            }
        });
        Integer lost = task.run.checkpoints.lostKeys.remove(task.number);
        if (lost != null) {
            String keys = lost == 1 ? "1 key" : lost + " keys";
            task.report("state-not-durable", task.number, "lost " + keys + " of committed state when its worker died");
        }
    }

    private void hold(Tuple tuple, boolean isAcked) {
        if (tuple instanceof Input input && input.getSourceTask() >= 0) {
            task.run.checkpoints.noteChange();
            input.isHeld = true;
            input.isAckedByBolt = isAcked;
            input.sent = null;
            task.say(out -> input.writeTo(out.tag('k')));
        }
    }

    void died() {
        Object committed = state instanceof InMemoryKeyValueState ? PrivateFields.get(state, "commitedState") : null;
        int keys = committed == null
                ? 0
                : PrivateFields.<Map<?, ?>>get(committed, "state").size();
        if (keys > 0) {
            task.run.checkpoints.lostKeys.put(task.number, keys);
        }
    }

    /** A provider of the user's own might reach for its store. */
    void addState(Map<String, Object> shown) {
        if (state instanceof InMemoryKeyValueState || state instanceof DurableState) {
            Map<Object, Object> entries = new LinkedHashMap<>();
            ((KeyValueState<?, ?>) state).forEach(entry -> entries.put(entry.getKey(), entry.getValue()));
            shown.put("(state)", entries);
        }
    }
}
