package stormglass.services;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import stormglass.jdk.Hooks;
import stormglass.jdk.Simulated;
import stormglass.threads.Scheduler;
import stormglass.threads.SimulatedThread;
import stormglass.values.Out;

/**
 * One run's replica of the Kafka broker and the DRPC server, whose state belongs to the engine. Clients
 * work on it directly, and each change is told to the engine with the next reply. This object's monitor
 * guards all of it, and is never held while a thread waits or the user's code runs. Times are in
 * nanoseconds since the run began.
 */
public final class Services {
    public static final long FOREVER = Simulated.FOREVER;
    public static final long MILLI = 1_000_000;

    /** What a scheduler's listener implements. */
    public interface Owner {
        Services services();

        /** The user's spout or bolt with this number, or null. */
        Object codeOf(int task);
    }

    /** What a spout reads from. */
    public interface Source {
        /** Whether something is there that it has not read, or not committed. */
        boolean isOpen();

        /** When more comes by itself. */
        long nextInput();

        void taskDied();
    }

    /** A source, and the task in whose steps it is used. */
    public record Client(int task, Source source) {}

    private record Waiter(
            Thread thread, SimulatedThread self, BooleanSupplier isReady, LongSupplier nextChange, long expected) {}

    public final Broker broker = new Broker(this);
    public final DrpcServer drpc;
    public final List<Client> clients = new ArrayList<>();

    private final Scheduler scheduler;
    private final long epoch;
    private final List<Waiter> waiters = new ArrayList<>();
    private final Out news = new Out();
    private long now;
    private boolean hasChanged;

    public Services(Scheduler scheduler, long epoch, long drpcTimeout) {
        this.scheduler = scheduler;
        this.epoch = epoch;
        drpc = new DrpcServer(this, drpcTimeout);
    }

    /** Those of the calling thread's run. */
    public static Services current() {
        SimulatedThread self = SimulatedThread.current();
        if (self == null || !(self.listener() instanceof Owner owner)) {
            throw new IllegalStateException("stormglass's Kafka and DRPC cannot be reached from the thread \""
                    + Thread.currentThread().getName() + "\", which belongs to no worker");
        }
        self.process.hasUsedServices |= !self.isInspector;
        return owner.services();
    }

    /** The engine's time, by which rows come and outages end. */
    public long now() {
        return now;
    }

    /** The time by which a client's own timeouts pass. It differs only on the wall clock. */
    public long clock() {
        return scheduler.now();
    }

    /** The {@link #clock} after a span, which may be endless. */
    public long after(long span) {
        return clock() + Math.min(span, FOREVER / 2);
    }

    /** A time of the run in milliseconds since 1970. */
    public long dateOf(long time) {
        return Math.floorDiv(epoch + time, MILLI);
    }

    public synchronized void advanceTo(long time) {
        now = time;
        broker.appendDueRows();
    }

    /** When some topic next gets a row, or comes back from an outage. */
    public synchronized long nextRecord() {
        long first = FOREVER;
        for (Broker.Topic topic : broker.topics.values()) {
            first = Math.min(first, topic.nextChange());
        }
        return first;
    }

    /** Begins an event for the engine. The other half is services.rs. */
    public Out tell(char kind) {
        return news.tag('V').tag(kind);
    }

    /** Moves the events into a reply, and returns whether anything has changed since the last. */
    public synchronized boolean flush(Out reply) {
        news.moveTo(reply);
        boolean wasChanged = hasChanged;
        hasChanged = false;
        return wasChanged;
    }

    /** Wakes the threads for which a change matters. */
    public void changed() {
        hasChanged = true;
        for (Waiter waiter : List.copyOf(waiters)) {
            // A dead worker's thread leaves the list when it has unwound, at no fixed point of the run.
            if (!waiter.self.isDead()
                    && (waiter.isReady.getAsBoolean() || waiter.nextChange.getAsLong() < waiter.expected)) {
                LockSupport.unpark(waiter.thread);
            }
        }
    }

    /**
     * Waits until {@code isReady}, and returns false if the {@link #clock} reaches the deadline first or the
     * thread is interrupted. {@code nextChange} says when time alone may make it ready.
     */
    public boolean await(BooleanSupplier isReady, LongSupplier nextChange, long deadline) {
        while (true) {
            Waiter waiter;
            long span = deadline - clock();
            synchronized (this) {
                if (isReady.getAsBoolean()) {
                    return true;
                } else if (span <= 0 || Hooks.currentThread().isInterrupted()) {
                    return false;
                }
                waiter = new Waiter(
                        Hooks.currentThread(), SimulatedThread.current(), isReady, nextChange, nextChange.getAsLong());
                span = Math.min(span, Math.max(waiter.expected - now, scheduler.isReal() ? MILLI : 1));
                waiters.add(waiter);
            }
            try {
                if (span >= FOREVER / 4) {
                    LockSupport.park();
                } else {
                    LockSupport.parkNanos(span);
                }
            } finally {
                synchronized (this) {
                    waiters.removeIf(it -> it == waiter);
                }
            }
        }
    }

    public synchronized void taskDied(int task) {
        List<Client> dead = clients.stream().filter(it -> it.task == task).toList();
        clients.removeAll(dead);
        dead.forEach(client -> client.source.taskDied());
    }
}
