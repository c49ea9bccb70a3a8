package stormglass.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * The inputs that a bolt has not acked. They are part of every checkpoint, since their spout hears
 * its ack all the same. Flink has no way back to the spout, so a failed or overdue one comes to the
 * same task again.
 */
final class HeldTuples {
    /** The pause before a failed tuple comes again doubles from the first to the longest. */
    private static final long FIRST_PAUSE_MILLIS = 100;

    private static final long LONGEST_PAUSE_MILLIS = 10_000;
    /** With so many tuples to retry, the task takes no new ones. */
    private static final int MOST_RETRIED = 10_000;
    /** An endless number of retries becomes this many once the input has ended. */
    private static final int LAST_RETRIES = 3;

    /** {@code dueMillis} is when it times out or, if it has failed, comes again. */
    private record Held(long id, Envelope tuple, int failures, long dueMillis) {}

    private final Subtask subtask;
    /** Null is for ever. */
    private final Long retries;
    /** In the order in which they time out. */
    private final Map<Long, Held> executed = new LinkedHashMap<>();

    private final PriorityQueue<Held> failed =
            new PriorityQueue<>(Comparator.comparingLong(Held::dueMillis).thenComparingLong(Held::id));
    private long lastId;
    private int retried;
    /** The input of the call under way. Most are acked within it, and need never be listed. */
    private Envelope current;

    HeldTuples(Subtask subtask, Long retries) {
        this.subtask = subtask;
        this.retries = retries;
    }

    private static long nowMillis() {
        return System.nanoTime() / 1_000_000;
    }

    void execute(Envelope tuple, Subtask.Code bolt) throws Exception {
        current = tuple;
        bolt.execute(tuple, ++lastId);
        if (current != null) {
            current = null;
            hold(lastId, tuple, 0);
        }
    }

    private void hold(long id, Envelope tuple, int failures) {
        Long timeout = subtask.operator.timeoutMillis();
        executed.put(id, new Held(id, tuple, failures, timeout == null ? Long.MAX_VALUE : nowMillis() + timeout));
        retried += Integer.signum(failures);
    }

    private Held release(long id) {
        if (id == lastId && current != null) {
            Held held = new Held(id, current, 0, 0);
            current = null;
            return held;
        }
        Held held = executed.remove(id);
        retried -= held == null ? 0 : Integer.signum(held.failures);
        return held;
    }

    void ack(long id) {
        release(id);
    }

    void resetTimeout(long id) {
        Held held = release(id);
        if (held != null) {
            hold(id, held.tuple, held.failures);
        }
    }

    /** {@code what} happened to the input. */
    void retry(long id, String what) {
        Held held = release(id);
        if (held == null) {
            return;
        }
        String values = Arrays.deepToString(held.tuple.values);
        if (retries != null && held.failures >= retries) {
            subtask.log("gave up on " + values + ", which " + what);
            return;
        }
        subtask.log(values + " " + what + ", and will come again");
        long pause = Math.min(FIRST_PAUSE_MILLIS << Math.min(held.failures, 16), LONGEST_PAUSE_MILLIS);
        failed.add(new Held(id, held.tuple, held.failures + 1, nowMillis() + pause));
    }

    /** Times out what is overdue, and delivers what is to come again by now. */
    void fireTimers(Subtask.Code bolt) throws Exception {
        long now = nowMillis();
        List<Held> overdue =
                executed.values().stream().takeWhile(it -> it.dueMillis <= now).toList();
        overdue.forEach(held -> retry(held.id, "timed out"));
        while (!failed.isEmpty() && failed.peek().dueMillis <= now) {
            Held held = failed.remove();
            hold(++lastId, held.tuple, held.failures);
            bolt.execute(held.tuple, lastId);
        }
    }

    boolean isFull() {
        return retried + failed.size() >= MOST_RETRIED;
    }

    /** At the end of the input: whether a failed tuple is still to come again. */
    boolean awaitsRetry() {
        Held next = failed.peek();
        if (next != null && retries == null && next.failures > LAST_RETRIES) {
            String values = Arrays.deepToString(next.tuple.values);
            throw subtask.failure(
                    "the input has ended, and " + values + " has failed " + next.failures + " times", null);
        }
        return next != null;
    }

    int unacked() {
        return executed.size();
    }

    /** The bolt's own state holds the inputs in {@code inState}. */
    void save(DataOutputView out, Set<Long> inState) throws IOException {
        List<Held> all = new ArrayList<>(executed.values());
        all.addAll(failed);
        all.sort(Comparator.comparingLong(Held::id));
        out.writeLong(lastId);
        out.writeInt(all.size());
        for (Held held : all) {
            Plan.Stream stream = Plan.JOB.streams().get(held.tuple.stream);
            out.writeUTF(stream.component());
            out.writeUTF(stream.id());
            out.writeInt(held.tuple.sourceTask);
            out.writeInt(held.tuple.values.length);
            for (Object value : held.tuple.values) {
                ValueType.SERIALIZER.serialize(value, out);
            }
            out.writeLong(held.id);
            out.writeInt(held.failures);
            out.writeBoolean(inState.contains(held.id) && executed.containsKey(held.id));
        }
    }

    /** What the bolt's own state does not hold comes again with the next timers, in its old order. */
    void restore(DataInputView in) throws IOException {
        lastId = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            int stream = Plan.JOB.stream(in.readUTF(), in.readUTF());
            Envelope tuple = new Envelope(stream, in.readInt(), Envelope.ANY_TASK, true, new Object[in.readInt()]);
            for (int at = 0; at < tuple.values.length; at++) {
                tuple.values[at] = ValueType.SERIALIZER.deserialize(in);
            }
            Held held = new Held(in.readLong(), tuple, in.readInt(), Long.MIN_VALUE);
            if (in.readBoolean()) {
                hold(held.id, tuple, held.failures);
            } else {
                failed.add(held);
            }
        }
    }
}
