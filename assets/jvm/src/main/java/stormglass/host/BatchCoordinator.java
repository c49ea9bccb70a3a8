package stormglass.host;

import java.util.List;
import java.util.Map;
import org.apache.storm.trident.topology.MasterBatchCoordinator;
import org.apache.storm.trident.topology.TransactionAttempt;
import stormglass.jdk.Simulated;
import stormglass.values.PrivateFields;

/** Watches the spout that starts and commits Trident's batches. */
final class BatchCoordinator extends Coordinator {
    /** Trident's spouts never say that they are done. After so long with empty batches only, they count as such. */
    static final long LONGEST_SILENCE = 60_000 * MILLI;

    private final MasterBatchCoordinator spout;

    /** Equal in every attempt, so that the engine sees a retry as the replay of one message. */
    private record Batch(String phase, TransactionAttempt attempt) {
        @Override
        public String toString() {
            return phase + " " + attempt.getTransactionId();
        }

        @Override
        public int hashCode() {
            return toString().hashCode();
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Batch && other.toString().equals(toString());
        }
    }

    BatchCoordinator(HostedSpout task, MasterBatchCoordinator spout) {
        super(task);
        this.spout = spout;
        task.run.noteBatchData();
    }

    @Override
    long awaitedUntil() {
        long input = task.run.services().nextRecord();
        long busyUntil = input == Simulated.FOREVER ? task.run.batchDataAt : input;
        return task.run.settings.hasEndTime ? Simulated.FOREVER : busyUntil + LONGEST_SILENCE;
    }

    @Override
    void poll(Runnable call) {
        if (isAwaited() || task.getPendingCount() == 0) {
            super.poll(() -> {
                call.run();
                sleepWhileThrottled();
            });
        }
    }

    /** Storm polls it every millisecond, to no effect until the interval between batches is over. */
    private void sleepWhileThrottled() {
        Object throttler = PrivateFields.get(spout, "throttler");
        if (PrivateFields.<Integer>get(throttler, "windowEvents") > 0) {
            long end = PrivateFields.<Long>get(throttler, "windowStartTime")
                    + PrivateFields.<Long>get(throttler, "windowMillis");
            long time = (end + 1) * MILLI - task.run.settings.epoch;
            if (time > task.run.engineTime && !task.run.scheduler.isReal()) {
                task.pollAt(time);
            }
        }
    }

    @Override
    Object emitted(String stream, List<Object> values, Object messageId) {
        String phase = stream.equals(MasterBatchCoordinator.COMMIT_STREAM_ID) ? "commit" : "batch";
        return messageId instanceof TransactionAttempt attempt ? new Batch(phase, attempt) : messageId;
    }

    @Override
    void end(Object id, boolean isAcked) {
        Batch batch = (Batch) id;
        if (!isAcked) {
            task.run.noteBatchData();
        }
        // It would start the next batch within this call.
        boolean isActive = PrivateFields.get(spout, "active");
        PrivateFields.set(spout, "active", isActive && isAwaited());
        super.end(batch.attempt, isAcked);
        PrivateFields.set(spout, "active", isActive);
    }

    @Override
    void addState(Map<String, Object> state) {
        state.put("(zookeeper)", task.run.stores().zooKeeper);
    }
}
