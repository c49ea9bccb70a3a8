package stormglass.threads;

import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import stormglass.jdk.Hooks;

/** What a worker's JVM would be on a cluster: its classes, its threads, and its share of the JDK's statics. */
public final class WorkerProcess {
    private static final int COMMON_PARALLELISM = 3;
    /** The names of the threads that Storm starts for a window. */
    private static final Pattern WINDOW_TIMER = Pattern.compile("(time-trigger-policy|watermark-event-generator)-\\d+");

    /** Threads of any other group are the JDK's own, and serve all runs. */
    private static final ThreadGroup USERS = new ThreadGroup("main") {
        /** Storm's worker ends on an exception that any thread leaves uncaught. */
        @Override
        public void uncaughtException(Thread thread, Throwable error) {
            SimulatedThread self = SimulatedThread.current();
            if (self == null || Thread.getDefaultUncaughtExceptionHandler() != null) {
                super.uncaughtException(thread, error);
            } else {
                self.fail("in its thread \"" + thread.getName() + "\": " + Stacks.describe(error));
            }
        }
    };

    /** Hears of the user's own static fields. */
    public interface StaticWatcher {
        void initialized(Class<?> type);

        void read(String field, int task);
    }

    public final ClassLoader loader;
    public final StaticWatcher statics;
    public volatile boolean hasReachedOut;
    public boolean hasUsedClockOrSeed;
    public boolean hasUsedServices;
    /** What killing the topology does, once a main method in this process has submitted one and gone on. */
    public volatile Runnable onKill;

    final Scheduler scheduler;
    boolean hasThreads;

    private final Set<SimulatedThread> threads = new LinkedHashSet<>();
    private final Map<String, Object> own = new HashMap<>();
    private final Map<Identity, Integer> identityHashes = new HashMap<>();
    private final ReferenceQueue<Object> collected = new ReferenceQueue<>();
    private boolean isDead;

    public WorkerProcess(Scheduler scheduler, ClassLoader loader, StaticWatcher statics) {
        this.scheduler = scheduler;
        this.loader = loader;
        this.statics = statics;
    }

    /** Whether a thread that simulated code starts is simulated too. */
    static boolean isUsers(Thread thread) {
        Class<?> type = thread.getClass();
        boolean isRewritten = type.getClassLoader() == null
                ? type == Thread.class || type.getName().startsWith("java.util.")
                : type.getClassLoader() != ClassLoader.getSystemClassLoader();
        return isRewritten && USERS.parentOf(thread.getThreadGroup());
    }

    /** A thread that does nothing until the scheduler is asked to run something as it. */
    public SimulatedThread newExecutor(String name, int owner, long seed) {
        return add(newThread(name, null), owner, seed, scheduler.nextId(), true);
    }

    /** The same, for looking at objects. */
    public SimulatedThread newInspector() {
        SimulatedThread inspector = new SimulatedThread(newThread("inspector", null), this, -1, 0, 0, true);
        inspector.isInspector = true;
        return inspector;
    }

    public Thread newThread(String name, Runnable work) {
        Thread thread = new Thread(USERS, work, name, 0, false);
        thread.setContextClassLoader(loader);
        thread.setDaemon(false);
        return thread;
    }

    public SimulatedThread start(Thread thread, int owner, long seed) {
        Hooks.hasThreads = true;
        hasThreads = true;
        if (thread.getContextClassLoader() == ClassLoader.getSystemClassLoader()) {
            thread.setContextClassLoader(loader);
        }
        SimulatedThread started = add(thread, owner, seed, scheduler.nextId(), false);
        Hooks.enterHost();
        started.startLater(started::live);
        Hooks.exitHost();
        return started;
    }

    private SimulatedThread add(Thread thread, int owner, long seed, long id, boolean isExecutor) {
        SimulatedThread added = new SimulatedThread(thread, this, owner, seed, id, isExecutor);
        synchronized (scheduler) {
            added.isDead = isDead;
            threads.add(added);
        }
        return added;
    }

    void forget(SimulatedThread thread) {
        synchronized (scheduler) {
            threads.remove(thread);
        }
    }

    /** Ends all its threads, without running any more of their code. */
    public void kill() {
        synchronized (scheduler) {
            isDead = true;
            List.copyOf(threads).forEach(SimulatedThread::kill);
            threads.clear();
        }
    }

    /**
     * Ends Storm's threads for a task of a dead worker, in a process that lives on. As in local mode they
     * are interrupted, so that they give up the locks which other workers need.
     */
    public void abandon(int owner) {
        for (SimulatedThread each : threads()) {
            boolean isTimer = WINDOW_TIMER.matcher(each.thread.getName()).matches();
            if (each.owner == owner && (each.isExecutor() || isTimer)) {
                each.abandon();
                scheduler.runWhileReady(each);
                synchronized (scheduler) {
                    if (isTimer || each.carrier == null) {
                        each.kill();
                        threads.remove(each);
                    }
                }
            }
        }
    }

    List<SimulatedThread> threads() {
        synchronized (scheduler) {
            return List.copyOf(threads);
        }
    }

    synchronized Object own(String field, SimulatedThread asker) {
        String name = field.equals("ASYNC_POOL") ? "common" : field;
        if (!own.containsKey(name)) {
            own.put(
                    name,
                    switch (name) {
                        case "common" -> new ForkJoinPool(COMMON_PARALLELISM, commonWorkers(), null, false);
                        case "delayer" -> delayer();
                        case "seeder" -> new AtomicLong(asker.random());
                        case "shutdownHooks" -> new CopyOnWriteArrayList<>();
                        case "defaultHandler" -> new AtomicReference<>();
                        case "poolNumber" -> new AtomicInteger(1);
                        default -> new AtomicInteger();
                    });
        }
        return own.get(name);
    }

    private static ForkJoinPool.ForkJoinWorkerThreadFactory commonWorkers() {
        AtomicInteger count = new AtomicInteger();
        return pool -> {
            ForkJoinWorkerThread worker = ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
            worker.setName("ForkJoinPool.commonPool-worker-" + count.incrementAndGet());
            return worker;
        };
    }

    private ScheduledThreadPoolExecutor delayer() {
        var delayer = new ScheduledThreadPoolExecutor(1, work -> newThread("CompletableFutureDelayScheduler", work));
        delayer.setRemoveOnCancelPolicy(true);
        return delayer;
    }

    synchronized int identityHashOf(Object object, IntSupplier fresh) {
        for (Object gone = collected.poll(); gone != null; gone = collected.poll()) {
            identityHashes.remove(gone);
        }
        return identityHashes.computeIfAbsent(new Identity(object, collected), unseen -> fresh.getAsInt());
    }

    private static final class Identity extends WeakReference<Object> {
        private final int hash;

        Identity(Object object, ReferenceQueue<Object> queue) {
            super(object, queue);
            hash = System.identityHashCode(object);
        }

        @Override
        public int hashCode() {
            return hash;
        }

        @Override
        public boolean equals(Object other) {
            return other == this || other instanceof Identity it && get() != null && it.refersTo(get());
        }
    }
}
