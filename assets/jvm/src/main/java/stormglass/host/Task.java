package stormglass.host;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.apache.storm.Config;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.hooks.ITaskHook;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;
import stormglass.load.ContextClasses;
import stormglass.submit.StaticFields;
import stormglass.submit.Submission;
import stormglass.threads.SimulatedThread;
import stormglass.threads.Stacks;
import stormglass.values.Fields;
import stormglass.values.Out;
import stormglass.values.Serializers;
import stormglass.values.View;
import stormglass.values.Wire;

/**
 * One instance of a spout or a bolt, and what it has said since the engine last heard from it. Any
 * thread may speak for it. The other half is task.rs.
 */
abstract class Task implements SimulatedThread.WaitWatcher {
    private static final int MAX_DEEDS = 250_000;
    private static final int MAX_BYTES = 128 << 20;
    private static final int MAX_LINE_BYTES = 4096;

    final Run run;
    final Worker worker;
    final int number;
    final int id;
    final String component;
    final Executor executor;
    final Metrics metrics;
    TopologyContext context;
    boolean isOpen;
    boolean hasHooks;
    /** How often it has emitted. */
    int emits;

    // What Progress keeps.
    Progress.Status told = Progress.Status.IDLE;
    long nextDue;
    long lastTimer;
    int idleTimers;
    /** When it last had an input or settled one; a spout, when it last emitted. */
    long busyAt;

    long calledAt;
    boolean isReportedStuck;
    boolean needsStep;
    /** What the engine has been told of the services that it reads, or null. */
    ServiceLink.Supply supply;
    /** Null unless it is a spout that drives checkpoints or batches. */
    Coordinator coordinator;

    private final Map<String, Object> description;
    private final Map<String, DeclaredStream> streams = new HashMap<>();
    private final Out said = new Out();
    /** The emits of which the engine has yet to say where they went. */
    private final Queue<Sent> unbound = new ArrayDeque<>();

    private final ByteArrayOutputStream line = new ByteArrayOutputStream();
    private int deeds;
    private int separators;
    private int unfinishedCalls;
    private volatile boolean isAbandoned;

    Task(Worker worker, int number, Map<String, Object> description) {
        this.run = worker.run;
        this.worker = worker;
        this.number = number;
        this.description = description;
        id = (Integer) description.get("task_id");
        component = (String) description.get("component");
        executor = worker.executorOf(this, description);
        metrics = new Metrics(run.scheduler);
        busyAt = run.engineTime;
        worker.openTasks.incrementAndGet();
    }

    /** The user's own object. */
    abstract Object code();

    abstract void open(Object code);

    abstract void cleanUp();

    /** Adds what Storm keeps for it. */
    abstract void addState(Map<String, Object> state) throws IllegalAccessException;

    /** A request that only this kind of task gets. Returns whether this carrier still leads. */
    abstract boolean serve(int tag, ByteBuffer in);

    boolean request(int tag, ByteBuffer in) {
        return tag != 'O'
                ? serve(tag, in)
                : executor.call(this, 1, () -> {
                    start();
                    return false;
                });
    }

    private void start() throws ReflectiveOperationException {
        Object serialized = run.workers.objectOf(description);
        worker.start();
        run.workers.renewSettings(executor.config, Submission.TOPOLOGY);
        run.workers.renewSettings(executor.config, component);
        context = worker.contexts.forTask(this);
        Object code = Serializers.thaw(serialized);
        run.test.watch(this, code);
        Object hooks = run.settings.isFlink ? null : executor.config.get(Config.TOPOLOGY_AUTO_TASK_HOOKS);
        for (Object name : hooks instanceof List<?> names ? names : List.of()) {
            context.addTaskHook((ITaskHook) ContextClasses.forName((String) name)
                    .getDeclaredConstructor()
                    .newInstance());
        }
        if (code instanceof ICredentialsListener listener && !run.settings.isFlink) {
            listener.setCredentials(new HashMap<>());
        }
        Object period = executor.config.get(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS);
        open(code);
        isOpen = true;
        executor.isPrepared.set((Boolean) description.get("is_last_of_executor"));
        Object changed = executor.config.get(Config.TOPOLOGY_TICK_TUPLE_FREQ_SECS);
        if (changed != period && !run.settings.isFlink && this instanceof HostedBolt) {
            say(out -> out.tag('p').integer(changed instanceof Number seconds ? seconds.intValue() : 0));
        }
    }

    Object close() {
        if (isOpen) {
            context.getHooks().forEach(ITaskHook::cleanup);
            cleanUp();
        }
        worker.taskClosed();
        return null;
    }

    Object state() throws IllegalAccessException {
        Map<String, Object> state = code() == null ? new HashMap<>() : Fields.of(code());
        addState(state);
        Map<String, Object> values = metrics.values();
        if (!values.isEmpty()) {
            state.put("(metrics)", values);
        }
        return View.ofState(state);
    }

    void abandon() {
        isAbandoned = true;
        if (run.settings.sharesThreads) {
            worker.process.abandon(number);
        }
    }

    boolean isAbandoned() {
        return isAbandoned;
    }

    synchronized void callBegins() {
        calledAt = unfinishedCalls++ == 0 ? run.engineTime : calledAt;
    }

    synchronized void callEnds() {
        unfinishedCalls--;
        isReportedStuck = false;
    }

    synchronized boolean isBlocked() {
        return unfinishedCalls > 0;
    }

    void noteBusy() {
        busyAt = run.engineTime;
        idleTimers = 0;
    }

    void judgeStatics() {
        ((StaticFields) worker.process.statics)
                .judge((reader, message) -> run.report(reader, "static-not-shipped", message));
    }

    // What it says.

    List<Integer> send(
            String stream, Integer target, Collection<Tuple> anchors, Object messageId, List<Object> values) {
        SimulatedThread self = SimulatedThread.current();
        Sent sent = new Sent(this, stream, values);
        Out encoded = sent.encode(self, messageId);
        Out record = this instanceof HostedSpout ? run.serviceLink.describeEmit(this, messageId, values) : null;
        boolean isAsynchronous = self != executor.thread && flagsOwnThreads();
        synchronized (this) {
            if (!mayGoOnSaying()) {
                return List.of();
            }
            if (record != null) {
                record.moveTo(said);
            }
            if (sent.refusal != null) {
                said.tag('u').text(sent.refusal);
            }
            boolean isDefault = stream.equals(Utils.DEFAULT_STREAM_ID);
            said.tag('e').tag((isDefault ? 0 : 1) | (target == null ? 0 : 2) | (isAsynchronous ? 4 : 0));
            if (!isDefault) {
                said.text(stream);
            }
            if (target != null) {
                said.integer(target);
            }
            Input.writeAll(said, anchors);
            if (encoded != null) {
                encoded.moveTo(said);
            } else {
                Wire.write(said, messageId);
                sent.snapshot.writeSimple(said);
            }
            unbound.add(sent);
            emits++;
        }
        if (hasHooks) {
            new EmitInfo(values, stream, id, sent).applyOn(context);
        }
        return sent;
    }

    /** Whether Flink's user should hear that threads of the task's own emit. */
    boolean flagsOwnThreads() {
        return true;
    }

    synchronized DeclaredStream stream(String name) {
        return streams.computeIfAbsent(name, unseen -> worker.contexts.streamOf(component, name));
    }

    /** The engine says where its oldest emit went. */
    void bindNext(ByteBuffer in) {
        Sent oldest;
        synchronized (this) {
            oldest = unbound.remove();
        }
        oldest.bind(in);
    }

    interface Deed {
        void writeTo(Out out);
    }

    synchronized void say(Deed deed) {
        if (mayGoOnSaying()) {
            deed.writeTo(said);
        }
    }

    private boolean mayGoOnSaying() {
        SimulatedThread self = SimulatedThread.current();
        if (self != null) {
            self.throwIfDead();
        }
        if (++deeds > MAX_DEEDS || said.size() > MAX_BYTES) {
            String message = "it emitted, acked or printed more than " + MAX_DEEDS + " times or " + (MAX_BYTES >> 20)
                    + " MiB in one step: is there an endless loop?";
            if (self != null) {
                self.fail(message);
            }
            throw new IllegalStateException(message);
        }
        if (run.asked != this) {
            run.hasOtherNews = true;
        }
        return !isAbandoned && (self == null || !self.isInspector);
    }

    /** Ends what one call of a row has said. */
    synchronized void separateCalls() {
        said.tag('z');
        deeds = 0;
        separators++;
    }

    /** How many calls the next reply is for. */
    synchronized int takeCallCount() {
        int count = separators + 1;
        separators = 0;
        return count;
    }

    /** Whether a row of calls has said enough. */
    boolean isFull() {
        return said.size() > MAX_BYTES / 64;
    }

    /** Kills its worker. */
    synchronized void fail(String message) {
        said.tag('x').text(message);
        run.hasOtherNews = true;
    }

    synchronized void report(String code, int culprit, String message) {
        said.tag('f').text(code).integer(culprit).text(message);
        run.hasOtherNews |= run.asked != this;
    }

    synchronized void reportStuck(String stacks) {
        isReportedStuck = true;
        said.tag('s').text(stacks);
    }

    synchronized void print(int letter) {
        if (letter != '\n') {
            line.write(letter);
        }
        if (letter == '\n' || line.size() >= MAX_LINE_BYTES) {
            String text = line.toString(StandardCharsets.UTF_8).stripTrailing();
            line.reset();
            say(out -> out.tag('l').text(text));
        }
    }

    synchronized boolean hasNews() {
        return said.size() > 0;
    }

    /** Moves all that it has said into a reply. */
    synchronized void flush(Out reply, boolean isBlocked) {
        busyAt = run.scheduler.isReal() && hasNews() ? run.engineTime : busyAt;
        said.moveTo(reply);
        deeds = 0;
    }

    public void reportError(Throwable error) {
        String text = Stacks.describe(error);
        say(out -> out.tag('r').text(text));
    }

    public void flush() {}

    @Override
    public void beforeWait() {}

    @Override
    public void afterWait() {}
}
