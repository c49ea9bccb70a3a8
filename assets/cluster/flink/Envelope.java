package stormglass.flink;

import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;

/** A Storm tuple as a Flink record. It is public and mutable because Flink's POJOs must be. */
public final class Envelope {
    static final TypeInformation<Envelope> TYPE = Types.POJO(
            Envelope.class,
            Map.of(
                    "stream", Types.INT,
                    "sourceTask", Types.INT,
                    "targetTask", Types.INT,
                    "tracked", Types.BOOLEAN,
                    "values", Types.OBJECT_ARRAY(new ValueType())));

    /** The target of a tuple that was not emitted directly. Task ids start at 1. */
    static final int ANY_TASK = 0;

    /** A position in the plan's streams. */
    public int stream;

    public int sourceTask;
    public int targetTask;
    /** Whether it descends from a message with an id, so that its receiver must ack it. */
    public boolean tracked;

    public Object[] values;

    public Envelope() {}

    Envelope(int stream, int sourceTask, int targetTask, boolean tracked, Object[] values) {
        this.stream = stream;
        this.sourceTask = sourceTask;
        this.targetTask = targetTask;
        this.tracked = tracked;
        this.values = values;
    }
}
