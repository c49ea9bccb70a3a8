package stormglass.host;

import java.util.List;
import java.util.Map;

/**
 * Watches a spout that Storm adds to drive checkpoints or Trident's batches. It never runs out of
 * work, so a run waits for it only while its rounds have something to do with data.
 */
abstract class Coordinator {
    static final long MILLI = 1_000_000;
    /** Slow empty rounds would follow each other for ever, with no moment at which the run could end. */
    private static final long PAUSE_BETWEEN_EMPTY_ROUNDS = 20 * MILLI;

    final HostedSpout task;
    private long pausesUntil;

    Coordinator(HostedSpout task) {
        this.task = task;
    }

    /** The time up to which the run should go on for its sake. */
    abstract long awaitedUntil();

    final boolean isAwaited() {
        return task.run.engineTime < awaitedUntil();
    }

    /** Makes a call of {@code nextTuple}, unless it is too early. */
    void poll(Runnable call) {
        if (isAwaited() || task.run.engineTime >= pausesUntil) {
            call.run();
        } else {
            task.pollAt(pausesUntil);
        }
    }

    /** Returns the id by which the engine is to know the message. */
    abstract Object emitted(String stream, List<Object> values, Object messageId);

    /** Makes the call of {@code ack} or {@code fail} for such an id. */
    void end(Object id, boolean isAcked) {
        pausesUntil = task.run.engineTime + PAUSE_BETWEEN_EMPTY_ROUNDS;
        task.tell(id, isAcked);
    }

    void addState(Map<String, Object> state) {}
}
