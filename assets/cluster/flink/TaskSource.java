package stormglass.flink;

import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A source whose subtasks share out the work themselves, as a spout's tasks do. */
interface TaskSource<T> extends Source<T, TaskSource.Position, Void> {
    /** Storm's wait after a poll that emits nothing. */
    long IDLE_MILLIS = 1;

    /**
     * What a checkpoint keeps of one subtask.
     *
     * @param state the spout's own; empty if it has none that can be saved
     */
    record Position(int index, int tasks, long elapsedMillis, byte[] state) implements SourceSplit {
        @Override
        public String splitId() {
            return Integer.toString(index);
        }
    }

    static CompletableFuture<Void> idle() {
        return new CompletableFuture<Void>().completeOnTimeout(null, IDLE_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    default Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    default SplitEnumerator<Position, Void> createEnumerator(SplitEnumeratorContext<Position> context) {
        return new EndTogether(context, new HashSet<>());
    }

    @Override
    default SplitEnumerator<Position, Void> restoreEnumerator(SplitEnumeratorContext<Position> context, Void state) {
        return createEnumerator(context);
    }

    @Override
    default SimpleVersionedSerializer<Position> getSplitSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return 1;
            }

            @Override
            public byte[] serialize(Position it) {
                ByteBuffer out = ByteBuffer.allocate(2 * Integer.BYTES + Long.BYTES + it.state.length);
                return out.putInt(it.index)
                        .putInt(it.tasks)
                        .putLong(it.elapsedMillis)
                        .put(it.state)
                        .array();
            }

            @Override
            public Position deserialize(int version, byte[] bytes) {
                ByteBuffer in = ByteBuffer.wrap(bytes);
                Position it = new Position(in.getInt(), in.getInt(), in.getLong(), new byte[in.remaining()]);
                in.get(it.state);
                return it;
            }
        };
    }

    @Override
    default SimpleVersionedSerializer<Void> getEnumeratorCheckpointSerializer() {
        return new SimpleVersionedSerializer<>() {
            @Override
            public int getVersion() {
                return 1;
            }

            @Override
            public byte[] serialize(Void nothing) {
                return new byte[0];
            }

            @Override
            public Void deserialize(int version, byte[] bytes) {
                return null;
            }
        };
    }

    /**
     * A subtask that ended ahead of the others would have no position in later checkpoints, and
     * would start over after a failure. So each asks for a split when it is done, and all are then
     * told at once that there is none.
     */
    record EndTogether(SplitEnumeratorContext<Position> context, Set<Integer> done)
            implements SplitEnumerator<Position, Void> {
        @Override
        public void handleSplitRequest(int subtask, String host) {
            done.add(subtask);
            if (done.size() == context.currentParallelism()) {
                context.registeredReaders().keySet().forEach(context::signalNoMoreSplits);
            }
        }

        @Override
        public void addReader(int subtask) {
            done.remove(subtask);
        }

        @Override
        public void start() {}

        @Override
        public void addSplitsBack(List<Position> splits, int subtask) {}

        @Override
        public Void snapshotState(long checkpoint) {
            return null;
        }

        @Override
        public void close() {}
    }
}
