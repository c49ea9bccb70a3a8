package stormglass.flink;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.InstantiationUtil;
import org.apache.storm.Constants;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.MessageId;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;

/** A user's own spout or bolt, unmodified, inside the subtask's thread. */
final class JavaCode implements Subtask.Code {
    private final Subtask subtask;
    private final Object component;
    private final TopologyContext context;
    /** Windows and thread pools emit from other threads, which Flink does not allow. */
    private final Queue<Envelope> emitted = new ConcurrentLinkedQueue<>();

    private long lastActiveNanos = System.nanoTime();

    JavaCode(Subtask subtask) throws IOException, ClassNotFoundException {
        this.subtask = subtask;
        try (InputStream bytes = Resources.open("stormglass/components/" + subtask.operator.firstTask())) {
            component = InstantiationUtil.deserializeObject(bytes, getClass().getClassLoader());
        }
        Map<String, Object> config = JavaContext.config(subtask.operator);
        context = JavaContext.of(subtask, config);
        call(() -> {
            if (subtask.operator.spout()) {
                ((ISpout) component).open(config, context, new SpoutOutputCollector(new Collector()));
                ((ISpout) component).activate();
            } else {
                ((IBolt) component).prepare(config, context, new OutputCollector(new Collector()));
            }
        });
    }

    private void call(Runnable userCode) {
        try {
            userCode.run();
        } catch (Subtask.Failure alreadyNamed) {
            throw alreadyNamed;
        } catch (RuntimeException | LinkageError error) {
            StackTraceElement[] stack = error.getStackTrace();
            throw subtask.failure(stack.length == 0 ? error.toString() : error + " at " + stack[0], error);
        }
    }

    @Override
    public boolean poll() {
        call(((ISpout) component)::nextTuple);
        flush();
        return true;
    }

    @Override
    public void execute(Envelope tuple) {
        Plan.Stream stream = Plan.JOB.streams().get(tuple.stream);
        execute(stream.component(), stream.id(), tuple.sourceTask, Arrays.asList(tuple.values));
    }

    @Override
    public void tick() {
        List<Object> period = List.of(subtask.operator.tickSeconds());
        execute(Constants.SYSTEM_COMPONENT_ID, Constants.SYSTEM_TICK_STREAM_ID, (int) Constants.SYSTEM_TASK_ID, period);
    }

    private void execute(String sender, String stream, int task, List<Object> values) {
        Tuple tuple = new TupleImpl(context, new ArrayList<>(values), sender, task, stream, MessageId.makeUnanchored());
        call(() -> ((IBolt) component).execute(tuple));
        lastActiveNanos = System.nanoTime();
        flush();
    }

    @Override
    public boolean flush() {
        for (Envelope tuple; (tuple = emitted.poll()) != null; ) {
            subtask.send(tuple);
            lastActiveNanos = System.nanoTime();
        }
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - lastActiveNanos) < Plan.JOB.settleMillis();
    }

    @Override
    public void close() {
        call(subtask.operator.spout() ? ((ISpout) component)::close : ((IBolt) component)::cleanup);
    }

    /** Flink has no acks, and does not tell where a record goes. */
    private final class Collector implements ISpoutOutputCollector, IOutputCollector {
        @Override
        public List<Integer> emit(String stream, List<Object> values, Object messageId) {
            emitDirect(Envelope.ANY_TASK, stream, values, messageId);
            return List.of();
        }

        @Override
        public void emitDirect(int task, String stream, List<Object> values, Object messageId) {
            emitted.add(subtask.envelope(stream, task, values));
        }

        @Override
        public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
            emitDirect(Envelope.ANY_TASK, stream, anchors, values);
            return List.of();
        }

        @Override
        public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
            emitted.add(subtask.envelope(stream, task, values));
        }

        @Override
        public void reportError(Throwable error) {
            subtask.log(error.toString());
        }

        @Override
        public long getPendingCount() {
            return 0;
        }

        @Override
        public void ack(Tuple input) {}

        @Override
        public void fail(Tuple input) {}

        @Override
        public void resetTimeout(Tuple input) {}

        @Override
        public void flush() {}
    }
}
