package stormglass.host;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import stormglass.services.Services;
import stormglass.state.Stores;
import stormglass.threads.Scheduler;
import stormglass.threads.SimulatedThread;
import stormglass.threads.Stacks;
import stormglass.values.Handles;
import stormglass.values.Out;
import stormglass.values.Wire;

/**
 * Serves the engine's requests for one run, one at a time. A frame holds any number of notices, which
 * have lower-case tags, and then one request. The other half is run.rs.
 */
final class Run implements Scheduler.Listener, Stores.Owner, Services.Owner {
    private static final long SECOND = 1_000_000_000;

    final Settings settings;
    final Scheduler scheduler;
    final Handles handles;
    final Deliveries deliveries = new Deliveries();
    final Workers workers;
    final ServiceLink serviceLink;
    final Checkpoints checkpoints = new Checkpoints(this);
    final RunningMain main = new RunningMain(this);
    final RunningTest test = new RunningTest(this);
    /** Makes another carrier the leader. */
    final Runnable successor = () -> serve(true);

    /** By the engine's own numbers, which are not Storm's ids. */
    private final Map<Integer, Task> tasks = new ConcurrentHashMap<>();

    private final Map<Integer, HostedGrouping> groupings = new HashMap<>();
    private final Stores stores = new Stores();
    private final Services services;
    private final Connection connection;
    private final Progress progress;
    private final Out reply = new Out();
    /** Completes the reply to the current request. */
    private Runnable conclusion;

    /** The engine's time, which on the wall clock differs from the scheduler's. */
    volatile long engineTime;

    /** When a batch of Trident last had data, or failed. */
    volatile long batchDataAt;

    volatile Task asked;
    /** Whether a task other than the one that was asked may have something to say. */
    volatile boolean hasOtherNews;
    /** Whether the engine awaits one call's end, and so will say nothing more meanwhile. */
    volatile boolean isAwaitingCall;

    Run(Connection connection, Settings settings) {
        this.connection = connection;
        this.settings = settings;
        scheduler = new Scheduler(settings.seed, settings.isSeeded, settings.epoch, this);
        handles = new Handles(settings.isRecorded, settings.isFlink);
        services = new Services(scheduler, settings.epoch, settings.drpcTimeout);
        serviceLink = new ServiceLink(this);
        progress = new Progress(this, tasks);
        workers = new Workers(this);
        if (settings.isOnWallClock) {
            scheduler.leaveSimulation();
        }
    }

    void serve() {
        serve(false);
    }

    private void serve(boolean isRequestOpen) {
        try {
            while (isRequestOpen || handle(connection.read())) {
                isRequestOpen = false;
                conclusion.run();
                connection.write(reply);
            }
            return;
        } catch (IOException ended) {
            // The run is over.
        } catch (RuntimeException | Error broken) {
            broken.printStackTrace();
        }
        workers.killAll();
        connection.close();
    }

    /** Returns whether this carrier is still the leader. */
    private boolean handle(ByteBuffer in) {
        int tag = in.get();
        for (; tag >= 'a'; tag = in.get()) {
            takeNotice(tag, in);
        }
        int number = in.getInt();
        engineTime = Math.max(engineTime, Math.min(in.getLong(), Long.MAX_VALUE / 4000) * 1000);
        scheduler.advanceTo(engineTime);
        services.advanceTo(engineTime);
        isAwaitingCall = false;
        switch (tag) {
            case 'O' -> {
                tasks.put(number, open(number, Wire.read(in)));
                test.tasksChanged();
            }
            case 'J' -> {
                return await(test.newThread(), () -> test.conclude(Wire.read(in)), 3600 * SECOND);
            }
            case 'P' -> groupings.put(number, new HostedGrouping(this, Wire.read(in)));
            default -> {}
        }
        if (tag == 'P' || tag == 'G') {
            HostedGrouping grouping = groupings.get(number);
            return await(grouping.thread, tag == 'P' ? grouping::prepare : () -> grouping.choose(in), 60 * SECOND);
        }
        Task task = tasks.get(number);
        asked = task;
        conclusion = progress::report;
        return switch (tag) {
            case 'S' -> await(task.worker.process.newInspector(), task::state, 2 * SECOND);
            case 'C' ->
                test.putsOffClosing(task)
                        ? await(task.worker.process.newInspector(), () -> null, SECOND)
                        : await(task.executor.threadForClosing(task), task::close, 60 * SECOND);
            case 'T' -> {
                task.told = task.told.withoutTimer();
                scheduler.runDue(number);
                if (main.runsInStepsOf(number) || test.runsInStepsOf(number)) {
                    // Storm's next poll would find at once what main has fed a spout.
                    tasks.values().forEach(it -> it.needsStep = it != task && it instanceof HostedSpout);
                }
                yield true;
            }
            default -> task.request(tag, in);
        };
    }

    private Task open(int number, Map<String, Object> description) {
        Worker worker = workers.get(description, number);
        Task task = (Boolean) description.get("is_spout")
                ? new HostedSpout(worker, number, description)
                : new HostedBolt(worker, number, description);
        deliveries.open(task.id);
        main.offer(task);
        return task;
    }

    private void takeNotice(int tag, ByteBuffer in) {
        switch (tag) {
            case 'b' -> {
                Task task = tasks.get(in.getInt());
                for (int left = in.getInt(); left > 0; left--) {
                    task.bindNext(in);
                }
            }
            case 's' -> serviceLink.takeNotice(in);
            case 'd' -> JavaDebugger.await();
            case 'r' -> handles.release(in.getLong());
            case 'n' -> ((HostedBolt) tasks.get(in.getInt())).learnStream(Wire.readText(in), Wire.readText(in));
            case 'k' -> {
                Task task = tasks.remove(in.getInt());
                if (task != null) {
                    task.abandon();
                    services.taskDied(task.number);
                    workers.kill(task.worker);
                    test.tasksChanged();
                }
            }
            case 'g' -> workers.kill(groupings.remove(in.getInt()).worker);
            default -> throw new IllegalStateException("unknown notice " + tag);
        }
    }

    /** Makes a call that the engine cannot leave unfinished. If it waits, only this JVM's clock moves on. */
    private boolean await(SimulatedThread thread, Callable<Object> call, long span) {
        AtomicReference<Out> outcome = new AtomicReference<>();
        isAwaitingCall = true;
        conclusion = () -> {
            long limit = Double.isInfinite(settings.timeout) && scheduler.isReal() ? Long.MAX_VALUE : span;
            scheduler.runUntil(() -> outcome.get() != null || thread.isDead(), thread.process, limit);
            if (outcome.get() == null) {
                reply.tag('x').text("it did not return" + Stacks.frames(thread.stack()));
            } else {
                outcome.get().moveTo(reply);
            }
        };
        return scheduler.run(
                thread,
                () -> {
                    Out out = new Out();
                    thread.beginCall();
                    try {
                        Wire.write(out.tag('v'), call.call());
                    } catch (Throwable error) {
                        thread.throwIfDead();
                        out = new Out().tag('x').text(Stacks.describe(error));
                    }
                    outcome.set(out);
                },
                successor);
    }

    void noteBatchData() {
        hasOtherNews |= engineTime >= batchDataAt + BatchCoordinator.LONGEST_SILENCE;
        batchDataAt = engineTime;
    }

    @Override
    public Stores stores() {
        return stores;
    }

    @Override
    public Services services() {
        return services;
    }

    @Override
    public Object codeOf(int number) {
        return task(number) == null ? null : task(number).code();
    }

    Out reply() {
        return reply;
    }

    /** Null if its worker is down. */
    Task task(int number) {
        return tasks.get(number);
    }

    /** Those whose workers are up. */
    Collection<Task> tasks() {
        return tasks.values();
    }

    /** Returns whether there is such a task. */
    boolean print(int owner, int letter) {
        test.print(letter);
        Task task = tasks.get(owner);
        if (task != null) {
            task.print(letter);
        }
        return task != null;
    }

    /** Tells the engine of a finding, in the next step of the task that is to blame. */
    void report(int owner, String code, String message) {
        Task task = tasks.get(owner);
        if (task != null) {
            task.report(code, owner, message);
        }
    }

    @Override
    public void failed(int owner, String message) {
        Task task = tasks.get(owner);
        if (task != null) {
            task.fail(message);
        }
    }

    @Override
    public void leftSimulation(int owner, String message) {
        report(owner, "not-repeatable", message);
    }

    @Override
    public void deadlocked(int owner, String message) {
        report(owner, "blocked-forever", "is deadlocked. " + message);
    }
}
