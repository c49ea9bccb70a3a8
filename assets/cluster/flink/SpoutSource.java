package stormglass.flink;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** A spout as a source. With checkpoints, it hears an ack when one that covers the message completes. */
record SpoutSource(String component) implements TaskSource<Envelope> {
    @Override
    public SourceReader<Envelope, Position> createReader(SourceReaderContext context) {
        return new Reader(component, context);
    }

    private static final class Reader implements SourceReader<Envelope, Position>, Subtask.Output {
        private final SourceReaderContext context;
        private final Subtask subtask;
        /** The message ids that each checkpoint is the first to cover. */
        private final NavigableMap<Long, List<Object>> covered = new TreeMap<>();

        private List<Object> uncovered = new ArrayList<>();
        private long completedCheckpoint;
        private volatile long pending;
        private Position restored;
        private Subtask.Code spout;
        private long startNanos;
        private ReaderOutput<Envelope> output;
        private boolean emitted;
        private boolean isDone;
        private boolean mayEnd;

        Reader(String component, SourceReaderContext context) {
            this.context = context;
            subtask = new Subtask(component, context.getIndexOfSubtask(), context.currentParallelism(), this);
        }

        @Override
        public void addSplits(List<Position> positions) {
            for (Position position : positions) {
                if (position.tasks() != subtask.operator.tasks() && position.state().length > 0) {
                    String saved = "its position was saved by " + position.tasks() + " tasks";
                    throw subtask.failure(saved + ", and cannot be shared out anew", null);
                } else if (position.index() == context.getIndexOfSubtask()) {
                    restored = position;
                }
            }
        }

        @Override
        public void start() {
            byte[] state = restored == null || restored.state().length == 0 ? null : restored.state();
            try {
                spout = subtask.start(context.getUserCodeClassLoader()::registerReleaseHookIfAbsent, state);
            } catch (Exception error) {
                throw named(error);
            }
            long earlierMillis = restored == null ? 0 : restored.elapsedMillis();
            startNanos = System.nanoTime() - TimeUnit.MILLISECONDS.toNanos(earlierMillis);
        }

        private RuntimeException named(Exception error) {
            return error instanceof RuntimeException it ? it : subtask.failure(error.toString(), error);
        }

        private long elapsedMillis() {
            return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
        }

        @Override
        public void send(Envelope tuple, Object messageId) {
            if (messageId == null && subtask.operator.needsMessageIds()) {
                throw new SuppressRestartsException(subtask.failure(
                        "at least once cannot hold, since it emits without a message id: give its messages ids or,"
                                + " if they may be lost, set `flink.guarantee: at-most-once` in its own `config`",
                        null));
            } else if (messageId != null && Plan.JOB.checkpoints() != null) {
                uncovered.add(messageId);
                pending++;
            }
            emitted = true;
            output.collect(tuple);
        }

        @Override
        public long pendingCount() {
            return pending;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Envelope> output) throws Exception {
            this.output = output;
            emitted = false;
            while (!covered.isEmpty() && covered.firstKey() <= completedCheckpoint) {
                List<Object> messageIds = covered.pollFirstEntry().getValue();
                pending -= messageIds.size();
                spout.ack(messageIds);
            }
            Long until = Plan.JOB.untilMillis();
            boolean goesOn = !isDone && (until == null || elapsedMillis() < until) && spout.poll();
            if (!goesOn && !isDone && pending == 0) {
                isDone = true;
                context.sendSplitRequest();
            }
            return mayEnd && isDone
                    ? InputStatus.END_OF_INPUT
                    : emitted ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return TaskSource.idle();
        }

        @Override
        public List<Position> snapshotState(long checkpoint) {
            covered.put(checkpoint, uncovered);
            uncovered = new ArrayList<>();
            try {
                byte[] state = spout.save().state();
                int index = context.getIndexOfSubtask();
                return List.of(new Position(
                        index, subtask.operator.tasks(), elapsedMillis(), state == null ? new byte[0] : state));
            } catch (Exception error) {
                throw named(error);
            }
        }

        /** The acks wait for the next poll, since a spout may emit in them. */
        @Override
        public void notifyCheckpointComplete(long checkpoint) {
            completedCheckpoint = Math.max(completedCheckpoint, checkpoint);
        }

        @Override
        public void notifyNoMoreSplits() {
            mayEnd = true;
        }

        @Override
        public void close() {
            if (spout != null) {
                spout.close();
            }
        }
    }
}
