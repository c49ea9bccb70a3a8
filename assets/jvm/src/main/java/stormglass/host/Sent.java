package stormglass.host;

import java.nio.ByteBuffer;
import java.util.AbstractList;
import java.util.List;
import org.apache.storm.Config;
import org.apache.storm.tuple.Values;
import stormglass.threads.SimulatedThread;
import stormglass.values.Out;
import stormglass.values.Snapshot;

/**
 * One emit: the very list for receivers in the same worker, and Kryo's bytes for the others. As a list
 * it is what {@code emit} returns, the receivers' ids, which the engine tells in its next request.
 */
final class Sent extends AbstractList<Integer> {
    private static final int[] NOBODY = {};

    final Task sender;
    final String stream;
    final List<Object> values;
    Snapshot snapshot;
    /** Why Storm's serializer refuses it, or null. */
    String refusal;

    private byte[] serialized;
    private volatile int[] recipients;

    Sent(Task sender, String stream, List<Object> values) {
        this.sender = sender;
        this.stream = stream;
        this.values = values;
    }

    /** The message id and the values for the engine, or null if all are simple. It runs the user's code. */
    Out encode(SimulatedThread self, Object messageId) {
        if (stormglass.values.Wire.isSimple(messageId) && Snapshot.areSimple(values)) {
            snapshot = new Snapshot(values);
            // Kryo writes any simple value, if it can be set up at all.
            Worker worker = sender.worker;
            if (worker.hasPeers && !worker.serializers.isPrepared() && sender.stream(stream).leavesWorker) {
                refusal = describeSetUp();
            }
            return null;
        }
        if (self != null) {
            self.mustNotBePreempted();
        }
        try {
            Out out = new Out();
            sender.run.handles.writeId(out, messageId, sender.worker.serializers);
            out.integer(values.size());
            boolean isRow = sender instanceof HostedSpout;
            values.forEach(value -> sender.run.handles.writeValue(out, value, sender.worker.serializers, isRow));
            snapshot = new Snapshot(values);
            if (!snapshot.isSimple() && !sender.run.settings.isFlink) {
                serialize();
            }
            return out;
        } finally {
            if (self != null) {
                self.mayBePreempted();
            }
        }
    }

    private void serialize() {
        DeclaredStream declared = sender.stream(stream);
        boolean isForced =
                Boolean.TRUE.equals(sender.executor.config.get(Config.TOPOLOGY_TESTING_ALWAYS_TRY_SERIALIZE));
        if (!declared.leavesWorker && !isForced && !declared.shouldTry()) {
            return;
        }
        try {
            serialized = sender.worker.serializers.write(values);
        } catch (RuntimeException | StackOverflowError | LinkageError error) {
            declared.stopTrying();
            refusal = describeRefusal(declared, error);
            if (isForced) {
                sender.report("unserializable-value", sender.number, refusal);
                throw error;
            }
        }
    }

    /** Why the worker can have no serializer, or null. */
    private String describeSetUp() {
        try {
            sender.worker.serializers.prepare();
            return null;
        } catch (RuntimeException | LinkageError error) {
            return "emitted on stream `" + stream + "`, but Storm cannot set its serializer up from the topology's "
                    + "Kryo settings: " + causeOf(error);
        }
    }

    private String describeRefusal(DeclaredStream declared, Throwable error) {
        String ofSetUp = describeSetUp();
        if (ofSetUp != null) {
            return ofSetUp;
        }
        for (int position = 0; position < values.size(); position++) {
            try {
                sender.worker.serializers.write(new Values(values.get(position)));
            } catch (RuntimeException | StackOverflowError | LinkageError own) {
                String type = values.get(position) == null
                        ? "null"
                        : values.get(position).getClass().getTypeName();
                return "emitted a " + type + " as " + declared.nameOf(position) + " of stream `" + stream
                        + "`, which Storm's serializer refuses: " + causeOf(own);
            }
        }
        return "emitted values on stream `" + stream + "` that Storm's serializer refuses: " + causeOf(error);
    }

    private static String causeOf(Throwable error) {
        Throwable cause = error;
        while (cause.getCause() != null) {
            cause = cause.getCause();
        }
        String message = cause.getMessage() == null
                ? ""
                : cause.getMessage().lines().findFirst().orElse("");
        return cause instanceof IllegalArgumentException
                ? message
                : (cause.getClass().getSimpleName() + " " + message).strip();
    }

    /** What a task of another worker gets; null if the engine's own values are as good. */
    List<Object> copyFor(Task receiver) {
        try {
            return serialized == null ? null : receiver.worker.serializers.read(serialized);
        } catch (RuntimeException error) {
            String message =
                    "emitted values on stream `" + stream + "` that Storm's serializer writes but cannot read back: ";
            receiver.report("unserializable-value", sender.number, message + causeOf(error));
            throw error;
        }
    }

    /** Reports a change since {@code earlier}, and returns whether there was none. */
    boolean isUnchanged(Snapshot earlier, boolean isDeep, Task receiver, String when) {
        Snapshot.Change change = earlier.compare(values, isDeep);
        if (change != null) {
            receiver.report(
                    "changed-after-emit",
                    sender.number,
                    "emitted " + change.before() + " as "
                            + sender.stream(stream).nameOf(change.position()) + " of stream `" + stream
                            + "`, which had become "
                            + change.after() + " " + when.formatted("`" + receiver.component + "`"));
        }
        return change == null;
    }

    /** Reads the id of the first copy, and the task that got each. */
    void bind(ByteBuffer in) {
        long firstCopy = in.getLong();
        int[] tasks = new int[in.getInt()];
        for (int copy = 0; copy < tasks.length; copy++) {
            tasks[copy] = in.getInt();
            if (!sender.run.settings.isFlink) {
                sender.run.deliveries.add(tasks[copy], firstCopy + copy, this);
            }
        }
        recipients = tasks;
    }

    private int[] recipients() {
        SimulatedThread self = SimulatedThread.current();
        for (long span = 1000; recipients == null; span = Math.min(2 * span, 1_000_000)) {
            if (self == null || self.isInspector || sender.isAbandoned() || sender.run.isAwaitingCall) {
                return NOBODY;
            }
            self.pause(span);
        }
        return recipients;
    }

    @Override
    public Integer get(int index) {
        return recipients()[index];
    }

    @Override
    public int size() {
        return recipients().length;
    }
}
