package stormglass.bridge;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.storm.spout.ISpout;

/** The values of a spout's pending messages, which JStorm hands back with the ack or the fail if the spout asks. */
public final class EmittedValues {
    /** JStorm's {@code IAckValueSpout}. */
    public interface Acked {
        void ack(Object messageId, List<Object> values);
    }

    /** JStorm's {@code IFailValueSpout}. */
    public interface Failed {
        void fail(Object messageId, List<Object> values);
    }

    private final ISpout spout;
    private final Map<Object, Queue<List<Object>>> pending = new HashMap<>();

    private EmittedValues(ISpout spout) {
        this.spout = spout;
    }

    /** Null unless the spout asks for them. */
    public static EmittedValues of(ISpout spout) {
        return spout instanceof Acked || spout instanceof Failed ? new EmittedValues(spout) : null;
    }

    public synchronized void add(Object messageId, List<Object> values) {
        pending.computeIfAbsent(messageId, unseen -> new ArrayDeque<>(1)).add(values);
    }

    /** Tells the spout how a message has ended. Messages that share an id get their values back in order. */
    public void end(Object messageId, boolean isAcked) {
        List<Object> values = take(messageId);
        if (isAcked && spout instanceof Acked asking) {
            asking.ack(messageId, values);
        } else if (isAcked) {
            spout.ack(messageId);
        } else if (spout instanceof Failed asking) {
            asking.fail(messageId, values);
        } else {
            spout.fail(messageId);
        }
    }

    private synchronized List<Object> take(Object messageId) {
        Queue<List<Object>> queue = pending.get(messageId);
        if (queue == null) {
            throw new IllegalStateException("the message id " + messageId + " has changed since it was emitted");
        }
        if (queue.size() == 1) {
            pending.remove(messageId);
        }
        return queue.remove();
    }
}
