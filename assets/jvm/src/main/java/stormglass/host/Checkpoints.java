package stormglass.host;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.spout.CheckPointState.Action;

/** Whether a run's checkpoints have caught up with what its stateful bolts did. */
final class Checkpoints {
    /** A run gives up on a checkpoint that is so long overdue. */
    private static final long LONGEST_DELAY = 300_000 * Coordinator.MILLI;

    private static final long SHORTEST_INTERVAL_MS = 100;

    /** By task, how many committed keys it lost in its last death. */
    final Map<Integer, Integer> lostKeys = new HashMap<>();

    private final Run run;
    private long changedAt;
    private boolean hasUnpreparedChanges;
    private boolean hasUncommittedChanges;

    Checkpoints(Run run) {
        this.run = run;
    }

    /** A stateful bolt has had an input, or acked one. */
    void noteChange() {
        changedAt = run.engineTime;
        run.hasOtherNews |= !hasUnpreparedChanges;
        hasUnpreparedChanges = true;
    }

    Coordinator watch(HostedSpout spout) {
        Object setting = spout.executor.config.get(Config.TOPOLOGY_STATE_CHECKPOINT_INTERVAL);
        long interval = Math.max(SHORTEST_INTERVAL_MS, setting instanceof Number millis ? millis.longValue() : 0)
                * Coordinator.MILLI;
        return new Coordinator(spout) {
            private Object action;
            private long preparedAt;
            private long idleUntil;

            /** Until the next checkpoint is due, each call would only sleep for a tenth of the interval. */
            @Override
            void poll(Runnable call) {
                if (run.engineTime < idleUntil && !run.scheduler.isReal()) {
                    task.pollAt(idleUntil);
                } else {
                    super.poll(call);
                }
            }

            @Override
            long awaitedUntil() {
                // Flink never acks, so no checkpoint follows the first.
                boolean isBehind = (hasUnpreparedChanges || hasUncommittedChanges) && !run.settings.isFlink;
                return isBehind ? changedAt + interval + LONGEST_DELAY : 0;
            }

            @Override
            Object emitted(String stream, List<Object> values, Object messageId) {
                action = values.get(1);
                if (action == Action.PREPARE) {
                    preparedAt = run.engineTime;
                    hasUncommittedChanges |= hasUnpreparedChanges;
                    hasUnpreparedChanges = false;
                }
                return messageId;
            }

            @Override
            void end(Object id, boolean isAcked) {
                if (isAcked && action == Action.COMMIT) {
                    hasUncommittedChanges = false;
                    idleUntil = preparedAt + interval + MILLI;
                    task.say(out -> out.tag('C').wide((Long) id));
                }
                super.end(id, isAcked);
            }
        };
    }
}
