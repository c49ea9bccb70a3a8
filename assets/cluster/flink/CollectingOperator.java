package stormglass.flink;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** A bolt that also keeps what it receives, as compressed lines of JSON, for the client to check. */
final class CollectingOperator extends BoltOperator<Envelope, Envelope> {
    private static final long serialVersionUID = 1;

    /** A gzip member for each checkpoint, which read as one stream. */
    private transient ByteArrayOutputStream compressed;
    /** The member that is being written, if any. */
    private transient OutputStream lines;

    private transient ListState<byte[]> checkpointed;

    CollectingOperator(String component, Records records) {
        super(component, records);
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        super.initializeState(context);
        compressed = new ByteArrayOutputStream();
        checkpointed = context.getOperatorStateStore()
                .getListState(new ListStateDescriptor<>("received", BytePrimitiveArraySerializer.INSTANCE));
        checkpointed.get().forEach(compressed::writeBytes);
        lines = new BufferedOutputStream(new GZIPOutputStream(compressed));
    }

    /** False once the tuples no longer fit in the message that carries a job's result. */
    private boolean isComplete() {
        return compressed.size() <= Plan.JOB.collectLimit();
    }

    @Override
    public void processElement(StreamRecord<Envelope> record) throws Exception {
        if (isComplete()) {
            Envelope tuple = record.getValue();
            Object values = Values.encode(Arrays.asList(tuple.values));
            lines = lines == null ? new BufferedOutputStream(new GZIPOutputStream(compressed)) : lines;
            lines.write(Values.JSON.writeValueAsBytes(List.of(tuple.stream, tuple.sourceTask, values)));
            lines.write('\n');
        }
        super.processElement(record);
    }

    private byte[] receivedSoFar() throws IOException {
        if (lines != null) {
            lines.close();
            lines = null;
        }
        return compressed.toByteArray();
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        super.snapshotState(context);
        checkpointed.update(List.of(receivedSoFar()));
    }

    @Override
    public void endInput() throws Exception {
        super.endInput();
        if (isComplete()) {
            ListAccumulator<byte[]> report = new ListAccumulator<>();
            report.add(receivedSoFar());
            getRuntimeContext().addAccumulator("received " + subtask.taskId, report);
        }
    }

    static BufferedReader read(byte[] report) throws IOException {
        GZIPInputStream bytes = new GZIPInputStream(new ByteArrayInputStream(report));
        return new BufferedReader(new InputStreamReader(bytes, StandardCharsets.UTF_8));
    }
}
