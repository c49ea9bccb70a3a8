package stormglass.threads;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import stormglass.jdk.Carrier;
import stormglass.jdk.Jdk;
import stormglass.jdk.Simulated;

/**
 * The clock and the threads of one run. One thread runs at a time, and only when the leader, which is
 * the real thread that serves the engine, lets it. Once the run has left the simulation, all run
 * freely on the wall clock. This object's monitor guards the state of its threads too.
 */
public final class Scheduler {
    private static final ExecutorService CARRIERS = Executors.newCachedThreadPool(Carrier::new);
    /** A thread that can go on gets a core within this time, as the seed decides. */
    private static final int LONGEST_DELAY = 40_000;
    /** So that threads which keep each other busy cannot hold a step for ever. */
    private static final int MOST_SLICES_IN_A_STEP = 1000;
    /** On the wall clock, a call that takes longer goes on behind the engine's back. */
    private static final long QUICK_CALL = 300_000;

    /** What threads report. {@code owner} is the task that the thread works for. */
    public interface Listener {
        void failed(int owner, String message);

        void leftSimulation(int owner, String message);

        void deadlocked(int owner, String message);
    }

    final Listener listener;
    final boolean isSeeded;
    final long epoch;
    final List<SimulatedThread> suspended = new ArrayList<>();
    /** The suspended threads that hold a monitor. */
    final List<SimulatedThread> holders = new ArrayList<>();

    private final SplittableRandom random;
    private long now;
    private long realAtZero;
    private volatile boolean isReal;
    private volatile boolean hasSuspended;
    private volatile SimulatedThread running;
    /** What takes the leader's place if the call that it is making itself should block. */
    private Runnable successor;

    private Thread leader;
    private long lastId = 1_000_000;

    /** Without {@code isSeeded}, threads are neither delayed nor preempted. */
    public Scheduler(long seed, boolean isSeeded, long epoch, Listener listener) {
        this.random = new SplittableRandom(seed);
        this.isSeeded = isSeeded;
        this.epoch = epoch;
        this.listener = listener;
    }

    public static void onCarrier(Runnable work) {
        CARRIERS.execute(work);
    }

    /** Nanoseconds since the run began. */
    public long now() {
        return isReal ? System.nanoTime() - realAtZero : now;
    }

    public void advanceTo(long time) {
        now = Math.max(now, time);
    }

    public boolean isReal() {
        return isReal;
    }

    /** Whether any thread has ever waited. Until then, the engine's calls are all there is. */
    public boolean hasSuspended() {
        return hasSuspended;
    }

    /** Whether the leader itself is making this thread's call. */
    public boolean isLeading(SimulatedThread thread) {
        return running == thread && successor != null;
    }

    /**
     * Runs {@code body} as {@code thread}, on the leader, which saves two context switches. Should it
     * block, {@code successor} becomes the leader on another carrier, and this later returns false.
     */
    public boolean run(SimulatedThread thread, Runnable body, Runnable successor) {
        boolean isInline;
        synchronized (this) {
            isInline = !isReal;
            running = isInline ? thread : null;
            this.successor = isInline ? successor : null;
        }
        if (!isInline) {
            runBriefly(thread, body);
            return true;
        }
        thread.runHere(body);
        synchronized (this) {
            boolean isStillLeader = isLeading(thread);
            if (isStillLeader) {
                this.successor = null;
                running = null;
            }
            release(thread);
            return isStillLeader;
        }
    }

    private void runBriefly(SimulatedThread thread, Runnable body) {
        CountDownLatch done = new CountDownLatch(1);
        onCarrier(() -> {
            thread.runHere(body);
            done.countDown();
        });
        try {
            done.await(QUICK_CALL, TimeUnit.NANOSECONDS);
        } catch (InterruptedException stray) {
            // The engine asks again.
        }
    }

    /** Gives a turn to each of a task's threads that is due, in an order that the seed chooses. */
    public void runDue(int owner) {
        for (int slice = 0; slice < MOST_SLICES_IN_A_STEP; slice++) {
            List<SimulatedThread> due = new ArrayList<>();
            synchronized (this) {
                for (SimulatedThread thread : suspended) {
                    if (!isReal && thread.owner == owner && thread.dueAt() <= now) {
                        due.add(thread);
                    }
                }
            }
            if (due.isEmpty()) {
                return;
            }
            resume(due.get(below(due.size())));
        }
    }

    /**
     * Runs a process by itself, for a call that the engine cannot leave unfinished. Returns whether
     * {@code isDone} came true within {@code span}.
     */
    public boolean runUntil(BooleanSupplier isDone, WorkerProcess process, long span) {
        long end = now() + Math.min(span, Simulated.FOREVER / 2);
        for (int slice = 0; !isDone.getAsBoolean(); ) {
            SimulatedThread next = null;
            synchronized (this) {
                for (SimulatedThread thread : suspended) {
                    next = thread.process == process && (next == null || thread.dueAt() < next.dueAt()) ? thread : next;
                }
            }
            if (isReal && now() < end) {
                Jdk.park(QUICK_CALL);
            } else if (isReal || next == null || next.dueAt() > end || slice++ > 100 * MOST_SLICES_IN_A_STEP) {
                return false;
            } else {
                advanceTo(next.dueAt());
                resume(next);
            }
        }
        return true;
    }

    /** Gives turns to one thread until it ends or really has to wait. */
    void runWhileReady(SimulatedThread thread) {
        for (int slice = 0; slice < MOST_SLICES_IN_A_STEP && isReady(thread); slice++) {
            resume(thread);
        }
    }

    private synchronized boolean isReady(SimulatedThread thread) {
        return !isReal && suspended.contains(thread) && thread.dueAt() <= now + LONGEST_DELAY;
    }

    private void resume(SimulatedThread thread) {
        synchronized (this) {
            if (isReal) {
                return;
            }
            leader = Thread.currentThread();
            running = thread;
            thread.resume();
        }
        while (running != null) {
            Jdk.park(Simulated.FOREVER);
            Thread.interrupted();
        }
    }

    /** The thread's turn is over, if it had one. */
    synchronized void release(SimulatedThread thread) {
        if (running != thread) {
            return;
        }
        running = null;
        if (successor != null) {
            onCarrier(successor);
            successor = null;
        } else {
            Jdk.unpark(leader);
        }
    }

    /** From now on the clock is the wall's. Returns whether it was not already. */
    public synchronized boolean leaveSimulation() {
        if (isReal) {
            return false;
        }
        realAtZero = System.nanoTime() - now;
        isReal = true;
        hasSuspended = true;
        holders.clear();
        List.copyOf(suspended).forEach(SimulatedThread::nudge);
        if (running != null) {
            release(running);
        }
        return true;
    }

    /** Tells when each suspended thread can go on, by its owner. */
    public synchronized void forEachDue(DueConsumer consumer) {
        for (SimulatedThread thread : suspended) {
            consumer.accept(thread.owner, thread.dueAt());
        }
    }

    public interface DueConsumer {
        void accept(int owner, long dueAt);
    }

    /** The suspended threads of a process. */
    public synchronized List<SimulatedThread> threadsOf(WorkerProcess process) {
        return suspended.stream().filter(thread -> thread.process == process).toList();
    }

    void add(SimulatedThread thread) {
        hasSuspended = true;
        suspended.add(thread);
    }

    synchronized SimulatedThread holderOf(Object monitor) {
        for (SimulatedThread holder : holders) {
            if (holder.holds(monitor)) {
                return holder;
            }
        }
        return null;
    }

    /** What stands for a suspended thread's static initializer that {@code type} must wait for, or null. */
    synchronized Object initializationFor(Class<?> type) {
        for (SimulatedThread holder : holders) {
            Object initialization = holder.initialization(type);
            if (initialization != null) {
                return initialization;
            }
        }
        return null;
    }

    synchronized boolean hasSuspendedInitializer(WorkerProcess process) {
        return holders.stream().anyMatch(it -> it.process == process && it.initialization(null) != null);
    }

    /** Whether some thread of the process could run very soon. */
    synchronized boolean hasRival(WorkerProcess process) {
        for (SimulatedThread thread : suspended) {
            if (thread.process == process && thread.dueAt() <= now + 2 * LONGEST_DELAY) {
                return true;
            }
        }
        return false;
    }

    long delay() {
        return isSeeded ? 1 + below(LONGEST_DELAY) : 0;
    }

    synchronized int below(int bound) {
        return random.nextInt(bound);
    }

    synchronized long nextId() {
        return ++lastId;
    }
}
