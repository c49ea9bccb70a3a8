package stormglass.host;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.storm.hooks.info.BoltAckInfo;
import org.apache.storm.hooks.info.BoltExecuteInfo;
import org.apache.storm.hooks.info.BoltFailInfo;
import org.apache.storm.spout.CheckpointSpout;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.topology.BaseStatefulBoltExecutor;
import org.apache.storm.topology.PersistentWindowedBoltExecutor;
import org.apache.storm.topology.StatefulBoltExecutor;
import org.apache.storm.topology.WindowedBoltExecutor;
import org.apache.storm.trident.topology.TridentBoltExecutor;
import org.apache.storm.tuple.Tuple;
import stormglass.submit.Description;
import stormglass.values.Out;
import stormglass.values.PrivateFields;
import stormglass.values.Snapshot;
import stormglass.values.Wire;

/** One task of a bolt. */
final class HostedBolt extends Task implements IOutputCollector {
    /** What Storm tells a hook of a tuple that it has not sampled. */
    private static final long UNSAMPLED = -1;

    private record Source(String component, String stream) {}

    private final List<Source> sources = new CopyOnWriteArrayList<>();
    private IBolt bolt;
    private boolean isWindowed;
    /** Trident counts its tuples instead, and a persistent window stores them. They can be followed all the same. */
    private boolean isUnanchoredByDesign;
    // Null unless it is of that kind.
    private StatefulTask stateful;
    private TridentTask trident;
    /** The input of the call that is under way. */
    private volatile Input current;
    /** The input of which the engine has been told that its call goes on. */
    private Input announced;

    private Snapshot atWait;

    HostedBolt(Worker worker, int number, java.util.Map<String, Object> description) {
        super(worker, number, description);
    }

    @Override
    Object code() {
        return bolt == null ? null : Description.unwrap(bolt);
    }

    @Override
    void open(Object code) {
        bolt = (IBolt) code;
        Object inner = code instanceof BaseStatefulBoltExecutor ? PrivateFields.get(code, "bolt") : code;
        isWindowed = inner instanceof WindowedBoltExecutor;
        isUnanchoredByDesign = code instanceof TridentBoltExecutor || inner instanceof PersistentWindowedBoltExecutor;
        bolt.prepare(executor.config, context, new OutputCollector(this));
        stateful = code instanceof StatefulBoltExecutor<?> it ? new StatefulTask(this, it) : null;
        trident = code instanceof TridentBoltExecutor it ? new TridentTask(this, it) : null;
    }

    @Override
    void addState(java.util.Map<String, Object> state) throws IllegalAccessException {
        if (stateful != null) {
            stateful.addState(state);
        } else if (trident != null) {
            state.clear();
            trident.addState(state);
        }
    }

    @Override
    void abandon() {
        super.abandon();
        if (stateful != null) {
            stateful.died();
        }
    }

    @Override
    void cleanUp() {
        bolt.cleanup();
    }

    void learnStream(String source, String stream) {
        sources.add(new Source(source, stream));
    }

    /** A count of inputs, how many emits there is room for, and the inputs. */
    @Override
    boolean serve(int tag, ByteBuffer in) {
        int count = in.getInt();
        int room = in.getInt();
        int earlier = emits;
        return executor.call(this, count, () -> {
            execute(read(in));
            return emits - earlier < room && !isFull();
        });
    }

    private Input read(ByteBuffer in) {
        Source source = sources.get(in.getInt());
        int sender = in.getInt();
        long tuple = in.getLong(in.position());
        byte[] lineage = Input.readLineage(in);
        int end = in.getInt() + in.position();
        Sent sent = sender < 0 || run.settings.isFlink ? null : run.deliveries.take(id, sender, tuple);
        boolean isShared = sent != null && sent.sender.worker == worker;
        List<Object> values = isShared ? sent.values : sent == null ? null : sent.copyFor(this);
        if (values == null) {
            values = Wire.readItems(in, opaque -> run.handles.resolve(opaque, worker.serializers));
        }
        in.position(end);
        Input input = new Input(context, values, source.component, sender, source.stream, lineage);
        if (isShared) {
            executor.thread.mustNotBePreempted();
            input.sent = sent.isUnchanged(sent.snapshot, true, this, "when %s got it") ? sent : null;
            executor.thread.mayBePreempted();
        }
        if (sender >= 0) {
            noteBusy();
        }
        return input;
    }

    private void execute(Input input) {
        current = input;
        bolt.execute(input);
        current = null;
        if (hasHooks) {
            new BoltExecuteInfo(input, id, UNSAMPLED).applyOn(context);
        }
        if (!input.isSettled) {
            // What the bolt itself has done to the list is no fault of the sender's.
            input.sent = input.sent != null && input.sent.snapshot.compare(input.sent.values, false) == null
                    ? input.sent
                    : null;
            if ((isWindowed || trident != null) && !input.isHeld && input.getSourceTask() >= 0) {
                say(out -> input.writeTo(out.tag(isWindowed ? 'h' : 'b')));
            }
        }
        if (stateful != null && input.getSourceTask() >= 0 && !CheckpointSpout.isCheckpoint(input)) {
            run.checkpoints.noteChange();
        }
    }

    /** Storm has at last handed a stateful bolt an input that came before its state. */
    void release(Input input) {
        if (input.isHeld && !input.isAckedByBolt && !input.isSettled) {
            input.isHeld = false;
            say(out -> input.writeTo(out.tag(isWindowed ? 'h' : 'd')));
        }
    }

    @Override
    public void beforeWait() {
        // Threads of the bolt's own may be working on the values, as they have a right to.
        boolean isWatched =
                current != null && current.sent != null && !current.isSettled && !executor.thread.hasStartedThreads();
        atWait = isWatched ? new Snapshot(current.sent.values) : null;
    }

    @Override
    public void afterWait() {
        if (atWait != null && !current.sent.isUnchanged(atWait, true, this, "while %s was at work on it")) {
            current.sent = null;
        }
        atWait = null;
    }

    /** The engine must not take a tuple whose call goes on for one that the bolt has forgotten. */
    @Override
    synchronized void flush(Out reply, boolean isBlocked) {
        Input input = isBlocked ? current : null;
        if (announced != null && (hasNews() || input != announced)) {
            announced.writeTo(reply.tag('d'));
            announced = null;
        }
        super.flush(reply, isBlocked);
        if (input != null && input != announced && !input.isSettled && !input.isHeld && input.getSourceTask() >= 0) {
            input.writeTo(reply.tag('c'));
            announced = input;
        }
    }

    /** Storm's windows fire from timer threads, which no translation to Flink would keep. */
    @Override
    boolean flagsOwnThreads() {
        return !isWindowed;
    }

    @Override
    public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
        Input cause = current;
        if (trident != null) {
            trident.emitted();
        }
        if (isUnanchoredByDesign && cause != null && (anchors == null || anchors.isEmpty())) {
            return send(stream, null, List.of(cause.untracked()), null, values);
        }
        return send(stream, null, anchors, null, values);
    }

    @Override
    public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
        send(stream, task, anchors, null, values);
    }

    @Override
    public void ack(Tuple tuple) {
        settle('A', tuple);
        if (hasHooks && !run.settings.acksAtOnce) {
            new BoltAckInfo(tuple, id, UNSAMPLED).applyOn(context);
        }
    }

    @Override
    public void fail(Tuple tuple) {
        settle('F', tuple);
        if (hasHooks && !run.settings.acksAtOnce) {
            new BoltFailInfo(tuple, id, UNSAMPLED).applyOn(context);
        }
    }

    private void settle(char deed, Tuple tuple) {
        if (java.util.Objects.requireNonNull(tuple) instanceof Input input) {
            if (input != current && input.sent != null && !input.isSettled) {
                input.sent.isUnchanged(input.sent.snapshot, false, this, "while %s still held it");
            }
            if (input.getSourceTask() >= 0) {
                noteBusy();
            }
            synchronized (this) {
                input.isSettled = true;
                say(out -> input.writeTo(out.tag(deed)));
            }
        }
    }

    @Override
    public void resetTimeout(Tuple tuple) {
        if (tuple instanceof Input input) {
            say(out -> input.writeTo(out.tag('R')));
        }
    }
}
