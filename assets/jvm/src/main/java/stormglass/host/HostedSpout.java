package stormglass.host;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Supplier;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.hooks.info.SpoutFailInfo;
import org.apache.storm.spout.CheckpointSpout;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.trident.topology.MasterBatchCoordinator;
import stormglass.bridge.EmittedValues;

/** One task of a spout. */
final class HostedSpout extends Task implements ISpoutOutputCollector {
    private ISpout spout;
    private EmittedValues emitted;
    private volatile long pending;

    HostedSpout(Worker worker, int number, Map<String, Object> description) {
        super(worker, number, description);
    }

    @Override
    Object code() {
        return spout;
    }

    @Override
    void open(Object code) {
        spout = (ISpout) code;
        if (code instanceof CheckpointSpout) {
            coordinator = run.checkpoints.watch(this);
        } else if (code instanceof MasterBatchCoordinator master) {
            coordinator = new BatchCoordinator(this, master);
        }
        emitted = run.settings.isFlink ? null : EmittedValues.of(spout);
        spout.open(executor.config, context, new SpoutOutputCollector(this));
    }

    @Override
    void cleanUp() {
        spout.close();
    }

    /** A count of calls, how many emits there is room for, and for a verdict each call's message id. */
    @Override
    boolean serve(int tag, ByteBuffer in) {
        int count = in.getInt();
        int room = in.getInt();
        int first = emits;
        Queue<Supplier<Object>> ids = new ArrayDeque<>();
        while ((tag == 'A' || tag == 'F') && ids.size() < count) {
            ids.add(run.handles.readId(in, worker.serializers));
        }
        return executor.call(this, count, () -> {
            int earlier = emits;
            switch (tag) {
                case 'N' -> poll();
                case 'U' -> spout.activate();
                case 'D' -> spout.deactivate();
                default -> {
                    pending--;
                    end(ids.remove().get(), tag == 'A');
                }
            }
            return (tag != 'N' || emits != earlier && coordinator == null) && emits - first < room && !isFull();
        });
    }

    private void poll() {
        if (coordinator == null) {
            spout.nextTuple();
        } else {
            coordinator.poll(spout::nextTuple);
        }
    }

    /** Spares it the polls before this time of the run. */
    void pollAt(long time) {
        say(out -> out.tag('a').wide((time - 1) / 1000 + 1));
    }

    @Override
    void addState(Map<String, Object> state) {
        if (coordinator != null) {
            coordinator.addState(state);
        }
    }

    private void end(Object messageId, boolean isAcked) {
        if (coordinator == null) {
            tell(messageId, isAcked);
        } else {
            coordinator.end(messageId, isAcked);
        }
    }

    void tell(Object messageId, boolean isAcked) {
        if (emitted != null) {
            emitted.end(messageId, isAcked);
        } else if (isAcked) {
            spout.ack(messageId);
        } else {
            spout.fail(messageId);
        }
        if (hasHooks && isAcked) {
            new SpoutAckInfo(messageId, id, run.settings.acksAtOnce ? Long.valueOf(0) : null).applyOn(context);
        } else if (hasHooks) {
            new SpoutFailInfo(messageId, id, null).applyOn(context);
        }
    }

    @Override
    public List<Integer> emit(String stream, List<Object> values, Object messageId) {
        return emit(stream, null, values, messageId);
    }

    @Override
    public void emitDirect(int task, String stream, List<Object> values, Object messageId) {
        emit(stream, task, values, messageId);
    }

    private List<Integer> emit(String stream, Integer task, List<Object> values, Object given) {
        Object messageId = coordinator == null ? given : coordinator.emitted(stream, values, given);
        if (emitted != null && messageId != null) {
            emitted.add(messageId, values);
        }
        List<Integer> recipients = send(stream, task, null, messageId, values);
        noteBusy();
        if (messageId != null && run.settings.acksAtOnce) {
            if (!run.settings.batched.contains(component)) {
                end(messageId, true);
            }
        } else if (messageId != null && !run.settings.isFlink) {
            pending++;
        }
        return recipients;
    }

    @Override
    public long getPendingCount() {
        return pending;
    }
}
