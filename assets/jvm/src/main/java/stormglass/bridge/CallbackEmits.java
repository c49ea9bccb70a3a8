package stormglass.bridge;

import java.util.Collection;
import java.util.List;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** JStorm's emits with a callback. It is called at once, as JStorm does when it does not batch. */
public final class CallbackEmits {
    private static final String DEFAULT = Utils.DEFAULT_STREAM_ID;

    private CallbackEmits() {}

    private static List<Integer> tell(CollectorCallback then, String stream, List<Integer> tasks, List<Object> values) {
        if (then != null) {
            then.execute(stream, tasks, values);
        }
        return tasks;
    }

    public static List<Integer> emit(
            SpoutOutputCollector out, String stream, List<Object> values, Object id, CollectorCallback then) {
        return tell(then, stream, out.emit(stream, values, id), values);
    }

    public static void emitDirect(
            SpoutOutputCollector out, int task, String stream, List<Object> values, Object id, CollectorCallback then) {
        out.emitDirect(task, stream, values, id);
        tell(then, stream, List.of(task), values);
    }

    public static List<Integer> emit(SpoutOutputCollector out, List<Object> values, Object id, CollectorCallback then) {
        return tell(then, DEFAULT, out.emit(DEFAULT, values, id), values);
    }

    public static void emitDirect(
            SpoutOutputCollector out, int task, List<Object> values, Object id, CollectorCallback then) {
        out.emitDirect(task, DEFAULT, values, id);
        tell(then, DEFAULT, List.of(task), values);
    }

    public static List<Integer> emit(
            SpoutOutputCollector out, String stream, List<Object> values, CollectorCallback then) {
        return tell(then, stream, out.emit(stream, values), values);
    }

    public static void emitDirect(
            SpoutOutputCollector out, int task, String stream, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, stream, values);
        tell(then, stream, List.of(task), values);
    }

    public static List<Integer> emit(SpoutOutputCollector out, List<Object> values, CollectorCallback then) {
        return tell(then, DEFAULT, out.emit(DEFAULT, values), values);
    }

    public static void emitDirect(SpoutOutputCollector out, int task, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, DEFAULT, values);
        tell(then, DEFAULT, List.of(task), values);
    }

    public static List<Integer> emit(
            OutputCollector out,
            String stream,
            Collection<Tuple> anchors,
            List<Object> values,
            CollectorCallback then) {
        return tell(then, stream, out.emit(stream, anchors, values), values);
    }

    public static void emitDirect(
            OutputCollector out,
            int task,
            String stream,
            Collection<Tuple> anchors,
            List<Object> values,
            CollectorCallback then) {
        out.emitDirect(task, stream, anchors, values);
        tell(then, stream, List.of(task), values);
    }

    public static List<Integer> emit(
            OutputCollector out, Collection<Tuple> anchors, List<Object> values, CollectorCallback then) {
        return tell(then, DEFAULT, out.emit(DEFAULT, anchors, values), values);
    }

    public static void emitDirect(
            OutputCollector out, int task, Collection<Tuple> anchors, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, DEFAULT, anchors, values);
        tell(then, DEFAULT, List.of(task), values);
    }

    public static List<Integer> emit(
            OutputCollector out, String stream, Tuple anchor, List<Object> values, CollectorCallback then) {
        return tell(then, stream, out.emit(stream, anchor, values), values);
    }

    public static void emitDirect(
            OutputCollector out, int task, String stream, Tuple anchor, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, stream, anchor, values);
        tell(then, stream, List.of(task), values);
    }

    public static List<Integer> emit(OutputCollector out, Tuple anchor, List<Object> values, CollectorCallback then) {
        return tell(then, DEFAULT, out.emit(DEFAULT, anchor, values), values);
    }

    public static void emitDirect(
            OutputCollector out, int task, Tuple anchor, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, DEFAULT, anchor, values);
        tell(then, DEFAULT, List.of(task), values);
    }

    public static List<Integer> emit(OutputCollector out, String stream, List<Object> values, CollectorCallback then) {
        return tell(then, stream, out.emit(stream, values), values);
    }

    public static void emitDirect(
            OutputCollector out, int task, String stream, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, stream, values);
        tell(then, stream, List.of(task), values);
    }

    public static List<Integer> emit(OutputCollector out, List<Object> values, CollectorCallback then) {
        return tell(then, DEFAULT, out.emit(DEFAULT, values), values);
    }

    public static void emitDirect(OutputCollector out, int task, List<Object> values, CollectorCallback then) {
        out.emitDirect(task, DEFAULT, values);
        tell(then, DEFAULT, List.of(task), values);
    }
}
