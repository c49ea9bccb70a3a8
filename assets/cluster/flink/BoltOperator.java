package stormglass.flink;

import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Runs one task of a bolt, with its ticks from a processing-time timer. */
final class BoltOperator extends StormOperator implements BoundedOneInput {
    private static final long serialVersionUID = 1;

    /** How long what a bolt produces between calls may wait to be emitted. */
    private static final long FLUSH_MILLIS = 20;

    private transient Subtask.Code bolt;
    private transient LongCounter executed;
    private transient Received received;
    private transient boolean ended;

    private interface Call {
        void run() throws Exception;
    }

    BoltOperator(int operator) {
        super(operator);
    }

    @Override
    public void open() throws Exception {
        super.open();
        executed = counter("executed");
        received = subtask.operator.collected() ? new Received() : null;
        bolt = subtask.start(getRuntimeContext()::registerUserCodeClassLoaderReleaseHookIfAbsent);
        every(FLUSH_MILLIS, bolt::flush);
        if (subtask.operator.tickMillis() != null) {
            every(subtask.operator.tickMillis(), bolt::tick);
        }
    }

    private void every(long millis, Call call) {
        getProcessingTimeService()
                .scheduleAtFixedRate(
                        time -> {
                            if (!ended) {
                                call.run();
                            }
                        },
                        millis,
                        millis);
    }

    @Override
    public void processElement(StreamRecord<Envelope> record) throws Exception {
        executed.add(1);
        if (received != null) {
            received.add(record.getValue());
        }
        bolt.execute(record.getValue());
    }

    /** As in a simulation, a ticking bolt gets one last tick once all upstream has drained. */
    @Override
    public void endInput() throws Exception {
        ended = true;
        drain();
        if (subtask.operator.tickMillis() != null) {
            bolt.tick();
            drain();
        }
        if (received != null && received.isComplete()) {
            ListAccumulator<byte[]> report = new ListAccumulator<>();
            report.add(received.finish());
            getRuntimeContext().addAccumulator("received " + subtask.taskId, report);
        }
    }

    private void drain() throws Exception {
        while (bolt.flush()) {
            Thread.sleep(FLUSH_MILLIS);
        }
    }

    @Override
    public void close() throws Exception {
        if (bolt != null) {
            bolt.close();
        }
        super.close();
    }
}
