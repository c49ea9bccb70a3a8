package stormglass.flink;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.util.OutputTag;

/** A Storm tuple as a Flink record. It is public and mutable because Flink's POJOs must be. */
public final class Envelope {
    static final TypeInformation<Envelope> TYPE = TypeInformation.of(Envelope.class);

    /** The target of a tuple that was not emitted directly. Task ids start at 1. */
    static final int ANY_TASK = 0;

    /** A position in the plan's streams. */
    public int stream;

    public int sourceTask;
    public int targetTask;
    public Object[] values;

    public Envelope() {}

    Envelope(int stream, int sourceTask, int targetTask, Object[] values) {
        this.stream = stream;
        this.sourceTask = sourceTask;
        this.targetTask = targetTask;
        this.values = values;
    }

    /** For each of the plan's streams, the side output on which it leaves its operator. */
    static OutputTag<Envelope> sideOutput(int stream) {
        return new OutputTag<>(Integer.toString(stream), TYPE);
    }
}
