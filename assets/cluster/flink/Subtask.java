package stormglass.flink;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** One task of a spout or a bolt: who it is, and the way out for its tuples. */
final class Subtask {
    /** A spout or a bolt, wherever its code runs. Only the subtask's own thread calls it. */
    interface Code {
        /** Asks a spout for tuples, and says whether it may have more later. */
        boolean poll() throws Exception;

        void execute(Envelope tuple) throws Exception;

        void tick() throws Exception;

        /** Emits what a bolt has produced by now, and says whether more may come without input. */
        boolean flush() throws Exception;

        void close();
    }

    /** The job fails with this message, which names the component. */
    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        private Failure(String message, Throwable cause) {
            super(message, cause);
        }
    }

    final Plan.Operator operator;
    final int taskId;
    private final Map<String, Integer> streams = new HashMap<>();
    private final Consumer<Envelope> output;

    Subtask(int operator, int index, Consumer<Envelope> output) {
        this.operator = Plan.JOB.operators().get(operator);
        this.taskId = this.operator.firstTask() + index;
        this.output = output;
        for (int stream : this.operator.streams()) {
            streams.put(Plan.JOB.streams().get(stream).id(), stream);
        }
    }

    /** Opens or prepares the component. {@code atJobEnd} registers a named clean-up. */
    Code start(BiConsumer<String, Runnable> atJobEnd) throws Exception {
        if (!operator.java()) {
            return new ShellCode(this, Resources.folder(atJobEnd));
        }
        // Found by name, because only a job with Java components is compiled against Storm.
        Class<? extends Code> java = Class.forName("stormglass.flink.JavaCode").asSubclass(Code.class);
        return java.getDeclaredConstructor(Subtask.class).newInstance(this);
    }

    /** Checks an emit as Storm does. Any thread may call this. */
    Envelope envelope(String streamId, int targetTask, List<Object> values) {
        Integer at = streams.get(streamId);
        if (at == null) {
            throw failure("it emits on stream `" + streamId + "`, which it does not declare", null);
        }
        Plan.Stream stream = Plan.JOB.streams().get(at);
        if (values.size() != stream.fields().size()) {
            String emit = "it emits " + values.size() + " values on stream `" + streamId + "`";
            throw failure(emit + ", whose fields are " + stream.fields(), null);
        }
        if (stream.direct() != (targetTask != Envelope.ANY_TASK)) {
            String mismatch = stream.direct()
                    ? "` has a direct reader, so each emit must name a task"
                    : "` has no direct reader, so an emit cannot name a task";
            throw failure("stream `" + streamId + mismatch, null);
        }
        return new Envelope(at, taskId, targetTask, values.toArray());
    }

    void send(Envelope tuple) {
        output.accept(tuple);
    }

    /** Writes to the TaskManager's log, or for an embedded job to the user's terminal. */
    void log(String text) {
        String line = operator.id() + " " + taskId + ": " + text;
        if (Plan.JOB.resources().folder() == null) {
            LoggerFactory.getLogger("stormglass").info(line);
        } else {
            System.err.println(line);
        }
    }

    Failure failure(String reason, Throwable cause) {
        return new Failure("`" + operator.id() + "`, task " + taskId + ": " + reason, cause);
    }
}
