package stormglass.flink;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** A spout as a source. Its tasks share out the work themselves, so there are no splits. */
record SpoutSource(int operator) implements Source<Envelope, SourceSplit, Void> {
    @Override
    public Boundedness getBoundedness() {
        return Boundedness.CONTINUOUS_UNBOUNDED;
    }

    @Override
    public SourceReader<Envelope, SourceSplit> createReader(SourceReaderContext context) throws Exception {
        return new Reader(operator, context);
    }

    @Override
    public SplitEnumerator<SourceSplit, Void> createEnumerator(SplitEnumeratorContext<SourceSplit> context) {
        return new NoSplits();
    }

    @Override
    public SplitEnumerator<SourceSplit, Void> restoreEnumerator(
            SplitEnumeratorContext<SourceSplit> context, Void state) {
        return new NoSplits();
    }

    @Override
    public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
        return new NoState<>();
    }

    @Override
    public SimpleVersionedSerializer<Void> getEnumeratorCheckpointSerializer() {
        return new NoState<>();
    }

    private static final class Reader implements SourceReader<Envelope, SourceSplit> {
        /** Storm's wait after a poll that emits nothing. */
        private static final long IDLE_MILLIS = 1;

        private final Subtask.Code spout;
        private final long startNanos;
        private ReaderOutput<Envelope> output;
        private boolean emitted;

        Reader(int operator, SourceReaderContext context) throws Exception {
            Subtask subtask = new Subtask(operator, context.getIndexOfSubtask(), this::collect);
            spout = subtask.start(context.getUserCodeClassLoader()::registerReleaseHookIfAbsent);
            startNanos = System.nanoTime();
        }

        private void collect(Envelope tuple) {
            emitted = true;
            output.collect(tuple);
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Envelope> output) throws Exception {
            this.output = output;
            emitted = false;
            Long until = Plan.JOB.untilMillis();
            long elapsed = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
            if ((until != null && elapsed >= until) || !spout.poll()) {
                return InputStatus.END_OF_INPUT;
            }
            return emitted ? InputStatus.MORE_AVAILABLE : InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return new CompletableFuture<Void>().completeOnTimeout(null, IDLE_MILLIS, TimeUnit.MILLISECONDS);
        }

        @Override
        public void close() {
            spout.close();
        }

        @Override
        public List<SourceSplit> snapshotState(long checkpoint) {
            return List.of();
        }

        @Override
        public void start() {}

        @Override
        public void addSplits(List<SourceSplit> splits) {}

        @Override
        public void notifyNoMoreSplits() {}
    }

    private static final class NoSplits implements SplitEnumerator<SourceSplit, Void> {
        @Override
        public void start() {}

        @Override
        public void handleSplitRequest(int subtask, String host) {}

        @Override
        public void addSplitsBack(List<SourceSplit> splits, int subtask) {}

        @Override
        public void addReader(int subtask) {}

        @Override
        public Void snapshotState(long checkpoint) {
            return null;
        }

        @Override
        public void close() {}
    }

    private static final class NoState<T> implements SimpleVersionedSerializer<T> {
        @Override
        public int getVersion() {
            return 1;
        }

        @Override
        public byte[] serialize(T state) {
            return new byte[0];
        }

        @Override
        public T deserialize(int version, byte[] bytes) {
            return null;
        }
    }
}
