package stormglass.flink;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.storm.Constants;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.StatefulBoltExecutor;
import org.apache.storm.tuple.MessageId;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;

/** A user's own spout or bolt, unmodified, inside the subtask's thread. */
final class JavaCode implements Subtask.Code {
    static final MessageId NO_ID = MessageId.makeUnanchored();

    /** What the component told its collector waits here until its call has returned. */
    private final Queue<Runnable> said = new ArrayDeque<>();
    /** Windows and thread pools emit from other threads, which Flink does not allow. */
    private final Queue<Runnable> saidByOtherThreads = new ConcurrentLinkedQueue<>();

    private final Thread ownThread = Thread.currentThread();
    private Subtask subtask;
    private Object component;
    private TopologyContext context;
    /** Null unless it is a stateful bolt in a job with checkpoints. */
    private JavaState state;

    private boolean wasActive;
    private long lastActiveNanos = System.nanoTime();

    @Override
    public void open(Subtask subtask, byte[] saved) throws IOException, ReflectiveOperationException {
        this.subtask = subtask;
        try (InputStream bytes = Resources.open("stormglass/components/" + subtask.operator.firstTask())) {
            component = InstantiationUtil.deserializeObject(bytes, getClass().getClassLoader());
        }
        Map<String, Object> config = JavaContext.config(subtask.operator.config());
        context = JavaContext.of(subtask, config);
        if (component instanceof StatefulBoltExecutor<?> executor && Plan.JOB.checkpoints() != null) {
            state = new JavaState(executor, context);
        }
        call(() -> {
            if (subtask.operator.spout()) {
                ((ISpout) component).open(config, context, new SpoutOutputCollector(new Collector()));
                ((ISpout) component).activate();
            } else if (state != null) {
                state.prepare(config, new OutputCollector(new Collector()), saved);
            } else {
                ((IBolt) component).prepare(config, context, new OutputCollector(new Collector()));
            }
        });
    }

    private void call(ThrowingRunnable<IOException> userCode) {
        try {
            userCode.run();
        } catch (IOException | RuntimeException | LinkageError error) {
            throw named(error);
        }
    }

    private Subtask.Failure named(Throwable error) {
        StackTraceElement[] stack = error.getStackTrace();
        return error instanceof Subtask.Failure alreadyNamed
                ? alreadyNamed
                : subtask.failure(stack.length == 0 ? error.toString() : error + " at " + stack[0], error);
    }

    @Override
    public boolean poll() {
        call(((ISpout) component)::nextTuple);
        passOn();
        return true;
    }

    @Override
    public void ack(List<Object> messageIds) {
        call(() -> messageIds.forEach(((ISpout) component)::ack));
        passOn();
    }

    @Override
    public void execute(Envelope tuple, long id) {
        Plan.Stream stream = Plan.JOB.streams().get(tuple.stream);
        List<Object> values = new ArrayList<>(Arrays.asList(tuple.values));
        TupleImpl input = new TupleImpl(context, values, stream.component(), tuple.sourceTask, stream.id(), NO_ID);
        // Only Storm's own collector reads this field, so it is free to hold the input's id.
        input.updateAckVal(id);
        execute(input);
    }

    @Override
    public void tick() {
        List<Object> period = new ArrayList<>(List.of(subtask.operator.tickSeconds()));
        int task = (int) Constants.SYSTEM_TASK_ID;
        execute(new TupleImpl(
                context, period, Constants.SYSTEM_COMPONENT_ID, task, Constants.SYSTEM_TICK_STREAM_ID, NO_ID));
    }

    private void execute(Tuple input) {
        try {
            if (state != null) {
                state.bolt.execute(input);
            } else {
                ((IBolt) component).execute(input);
            }
        } catch (RuntimeException | LinkageError error) {
            throw named(error);
        }
        wasActive = true;
        passOn();
    }

    private void passOn() {
        for (Runnable next; (next = said.poll()) != null || (next = saidByOtherThreads.poll()) != null; ) {
            wasActive = true;
            next.run();
        }
    }

    @Override
    public boolean flush() {
        passOn();
        if (wasActive) {
            wasActive = false;
            lastActiveNanos = System.nanoTime();
        }
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastActiveNanos) < Plan.JOB.settleMillis();
    }

    @Override
    public Subtask.Saved save() throws IOException {
        if (state != null) {
            call(state::prepareCheckpoint);
        }
        if (!subtask.operator.spout()) {
            passOn();
        }
        return new Subtask.Saved(state == null ? null : state.save(), Set.of());
    }

    @Override
    public void close() {
        if (state != null) {
            call(state.bolt::cleanup);
        } else {
            call(subtask.operator.spout() ? ((ISpout) component)::close : ((IBolt) component)::cleanup);
        }
    }

    private static long idOf(Tuple input) {
        return input instanceof TupleImpl ours ? ours.getAckVal() : Subtask.UNTRACKED;
    }

    /** Flink does not tell where a record goes. */
    private final class Collector implements ISpoutOutputCollector, IOutputCollector {
        private void say(Runnable effect) {
            (Thread.currentThread() == ownThread ? said : saidByOtherThreads).add(effect);
        }

        @Override
        public List<Integer> emit(String stream, List<Object> values, Object messageId) {
            emitDirect(Envelope.ANY_TASK, stream, values, messageId);
            return List.of();
        }

        @Override
        public void emitDirect(int task, String stream, List<Object> values, Object messageId) {
            Envelope tuple = subtask.envelope(stream, task, messageId != null, values);
            say(() -> subtask.output.send(tuple, messageId));
        }

        @Override
        public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
            emitDirect(Envelope.ANY_TASK, stream, anchors, values);
            return List.of();
        }

        @Override
        public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
            boolean tracked = false;
            for (Tuple anchor : anchors == null ? List.<Tuple>of() : anchors) {
                tracked |= idOf(anchor) != Subtask.UNTRACKED;
            }
            Envelope tuple = subtask.envelope(stream, task, tracked, values);
            say(() -> subtask.output.send(tuple, null));
        }

        @Override
        public void ack(Tuple input) {
            say(() -> subtask.output.ack(idOf(input)));
        }

        @Override
        public void fail(Tuple input) {
            say(() -> subtask.output.fail(idOf(input)));
        }

        @Override
        public void resetTimeout(Tuple input) {
            say(() -> subtask.output.resetTimeout(idOf(input)));
        }

        @Override
        public void reportError(Throwable error) {
            subtask.log(error.toString());
        }

        @Override
        public long getPendingCount() {
            return subtask.output.pendingCount();
        }

        @Override
        public void flush() {}
    }
}
