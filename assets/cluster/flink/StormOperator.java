package stormglass.flink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** An operator that sends each Storm stream to a side output, and counts what it sends. */
abstract class StormOperator extends AbstractStreamOperator<Envelope>
        implements OneInputStreamOperator<Envelope, Envelope> {
    private static final long serialVersionUID = 1;

    private final int operator;
    private transient Map<Integer, OutputTag<Envelope>> sideOutputs;
    private transient LongCounter emitted;
    transient Subtask subtask;

    StormOperator(int operator) {
        this.operator = operator;
    }

    @Override
    public void open() throws Exception {
        int index = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        subtask = new Subtask(operator, index, this::send);
        sideOutputs = new HashMap<>();
        subtask.operator.streams().forEach(it -> sideOutputs.put(it, Envelope.sideOutput(it)));
        emitted = counter("emitted");
    }

    /** An accumulator of this task, which reaches the client with the job's progress and result. */
    LongCounter counter(String name) {
        return getRuntimeContext().getLongCounter(name + " " + subtask.taskId);
    }

    void send(Envelope tuple) {
        emitted.add(1);
        output.collect(sideOutputs.get(tuple.stream), new StreamRecord<>(tuple));
    }
}
