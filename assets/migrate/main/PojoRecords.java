package stormglass.flink;

import java.util.List;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.OutputTag;

/** A record class for each stream. The first is the main output's, and a side output has its stream's id. */
final class PojoRecords implements Records {
    private static final long serialVersionUID = 1;

    private final Class<?>[] outputs;
    private transient RecordClass[] byStream;
    private transient RecordClass lastInput;

    PojoRecords(List<Class<?>> outputs) {
        this.outputs = outputs.toArray(Class<?>[]::new);
    }

    @Override
    public Envelope toTuple(Object record) {
        if (lastInput == null || lastInput.type != record.getClass()) {
            lastInput = RecordClass.of(record.getClass());
        }
        return lastInput.toTuple(record);
    }

    @Override
    public Object toRecord(Envelope tuple) {
        RecordClass output = output(tuple.stream);
        if (output == null) {
            Plan.Stream stream = Plan.JOB.streams().get(tuple.stream);
            throw new IllegalStateException(
                    "`" + stream.component() + "` was given no record class for stream `" + stream.id() + "`");
        }
        return output.toRecord(tuple);
    }

    @Override
    public OutputTag<?> sideOutput(int stream) {
        RecordClass output = output(stream);
        return output == null || output.type == outputs[0]
                ? null
                : new OutputTag<>(output.label.id(), Types.POJO(output.type));
    }

    private RecordClass output(int stream) {
        if (byStream == null) {
            byStream = new RecordClass[Plan.JOB.streams().size()];
            for (Class<?> type : outputs) {
                if (type != Void.class) {
                    byStream[RecordClass.of(type).stream] = RecordClass.of(type);
                }
            }
        }
        return byStream[stream];
    }
}
