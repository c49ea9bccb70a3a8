package stormglass.flink;

import java.util.List;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.OutputTag;

/** An operator that sends each Storm stream to its own output, and counts its tuples. */
abstract class StormOperator<I, O> extends AbstractStreamOperator<O>
        implements OneInputStreamOperator<I, O>, Subtask.Output {
    private static final long serialVersionUID = 1;

    final Records records;
    transient Subtask subtask;
    /** The accumulators of this task, which reach the client with the job's progress and result. */
    transient LongCounter executed;

    private final String component;
    private transient LongCounter emitted;
    private transient ListState<Long> savedCounters;
    private transient OutputTag<?>[] sideOutputs;

    StormOperator(String component, Records records) {
        this.component = component;
        this.records = records;
    }

    @Override
    public void initializeState(StateInitializationContext context) throws Exception {
        TaskInfo task = getRuntimeContext().getTaskInfo();
        subtask = new Subtask(component, task.getIndexOfThisSubtask(), task.getNumberOfParallelSubtasks(), this);
        sideOutputs = new OutputTag<?>[Plan.JOB.streams().size()];
        subtask.operator.streams().forEach(stream -> sideOutputs[stream] = records.sideOutput(stream));
        executed = getRuntimeContext().getLongCounter("executed " + subtask.taskId);
        emitted = getRuntimeContext().getLongCounter("emitted " + subtask.taskId);
        savedCounters = context.getOperatorStateStore().getListState(new ListStateDescriptor<>("counters", Types.LONG));
        var counts = savedCounters.get().iterator();
        if (counts.hasNext()) {
            executed.add(counts.next());
            emitted.add(counts.next());
        }
    }

    @Override
    public void snapshotState(StateSnapshotContext context) throws Exception {
        savedCounters.update(List.of(executed.getLocalValue(), emitted.getLocalValue()));
    }

    @Override
    @SuppressWarnings("unchecked")
    public void send(Envelope tuple, Object messageId) {
        emitted.add(1);
        Object record = records.toRecord(tuple);
        if (sideOutputs[tuple.stream] == null) {
            output.collect(new StreamRecord<>((O) record));
        } else {
            output.collect((OutputTag<Object>) sideOutputs[tuple.stream], new StreamRecord<>(record));
        }
    }
}
