package stormglass.flink;

import java.io.Serializable;
import org.apache.flink.util.OutputTag;

/** How a job's records stand for Storm's tuples. */
interface Records extends Serializable {
    Envelope toTuple(Object record);

    Object toRecord(Envelope tuple);

    /** Where one of the plan's streams leaves its operator; null is the main output. */
    OutputTag<?> sideOutput(int stream);
}
