package stormglass.jdk;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import jdk.internal.misc.VM;

/**
 * What rewritten code calls to read the time, wait, lock and start threads. Each method does the
 * real thing unless a simulated thread calls it. The JVM calls some while it boots, so this class
 * has no initializer.
 */
public final class Hooks {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1_000_000_000;

    /** Set once and never cleared, so that the most frequent hooks cost nothing until they matter. */
    public static boolean hasThreads;

    public static boolean watchesStatics;
    public static boolean hasInitializerWaited;

    private Hooks() {}

    public static Simulated current() {
        return Thread.currentThread() instanceof Carrier carrier ? carrier.mounted : null;
    }

    /** Until {@link #exitHost}, nothing is simulated. For work that only the first run in a JVM does. */
    public static void enterHost() {
        if (Thread.currentThread() instanceof Carrier carrier) {
            carrier.enterHost();
        }
    }

    public static void exitHost() {
        if (Thread.currentThread() instanceof Carrier carrier) {
            carrier.exitHost();
        }
    }

    // Clocks.

    public static long nanoTime() {
        Simulated self = current();
        return self == null ? System.nanoTime() : self.nanoTime();
    }

    public static long currentTimeMillis() {
        Simulated self = current();
        return self == null ? System.currentTimeMillis() : Math.floorDiv(self.epochNanos(), MILLI);
    }

    public static long getNanoTimeAdjustment(long seconds) {
        Simulated self = current();
        return self == null ? VM.getNanoTimeAdjustment(seconds) : self.epochNanos() - seconds * SECOND;
    }

    // Waiting.

    public static void sleep(long millis) throws InterruptedException {
        sleep(millis, 0);
    }

    public static void sleep(Duration span) throws InterruptedException {
        if (!span.isNegative()) {
            sleep(TimeUnit.MILLISECONDS.convert(span), (int) (span.getNano() % MILLI));
        }
    }

    public static void sleep(long millis, int nanos) throws InterruptedException {
        Simulated self = current();
        if (self == null || !isSpan(millis, nanos)) {
            Thread.sleep(millis, nanos);
        } else {
            self.sleep(nanosOf(millis, nanos));
        }
    }

    public static void await(Object monitor) throws InterruptedException {
        await(monitor, 0, 0);
    }

    public static void await(Object monitor, long millis) throws InterruptedException {
        await(monitor, millis, 0);
    }

    public static void await(Object monitor, long millis, int nanos) throws InterruptedException {
        Simulated self = current();
        if (self == null || !isSpan(millis, nanos) || !Thread.holdsLock(monitor)) {
            monitor.wait(millis, nanos);
        } else {
            self.await(monitor, millis == 0 && nanos == 0 ? Simulated.FOREVER : nanosOf(millis, nanos));
        }
    }

    /** For any other, the real method throws. */
    private static boolean isSpan(long millis, int nanos) {
        return millis >= 0 && nanos >= 0 && nanos < MILLI;
    }

    private static long nanosOf(long millis, int nanos) {
        return millis >= Simulated.FOREVER / MILLI ? Simulated.FOREVER : millis * MILLI + nanos;
    }

    public static void signal(Object monitor) {
        Simulated self = current();
        if (self == null || !Thread.holdsLock(monitor) || !self.signal(monitor, false)) {
            monitor.notify();
        }
    }

    public static void signalAll(Object monitor) {
        Simulated self = current();
        monitor.notifyAll();
        if (self != null) {
            self.signal(monitor, true);
        }
    }

    public static void park(Object unsafe, boolean isAbsolute, long time) {
        Simulated self = current();
        if (self == null) {
            Jdk.park(isAbsolute, time);
        } else if (isAbsolute) {
            self.park(nanosOf(Math.max(0, time - currentTimeMillis()), 0));
        } else {
            self.park(time == 0 ? Simulated.FOREVER : Math.max(0, time));
        }
    }

    public static void unpark(Object unsafe, Object thread) {
        // Code that is not rewritten knows a simulated thread by its carrier.
        Simulated target = thread instanceof Carrier carrier
                ? carrier.mounted
                : thread instanceof Thread other ? Jdk.simulated(other) : null;
        if (target != null) {
            target.unpark();
        }
        Jdk.unpark(thread);
    }

    // Monitors, and the order of threads.

    public static void enter(Object monitor) {
        Simulated self = current();
        if (self != null && monitor != null) {
            self.enter(monitor);
        }
    }

    public static void exit() {
        Simulated self = current();
        if (self != null) {
            self.exit();
        }
    }

    public static void mayYield() {
        if (hasThreads) {
            Simulated self = current();
            if (self != null) {
                self.mayYield();
            }
        }
    }

    public static void yieldNow() {
        Simulated self = current();
        if (self == null || !self.isRepeatable()) {
            Thread.yield();
        }
        onSpinWait();
    }

    public static void onSpinWait() {
        Simulated self = current();
        if (self != null) {
            self.onSpinWait();
        }
    }

    // Threads.

    public static Thread currentThread() {
        Simulated self = current();
        return self == null ? Thread.currentThread() : self.thread;
    }

    /** Returns whether the thread has been started as a simulated one. */
    public static boolean start(Thread thread) {
        Simulated self = current();
        return self != null && self.start(thread);
    }

    public static boolean isSimulated(Thread thread) {
        return VM.isBooted() && Jdk.simulated(thread) != null;
    }

    public static void interrupt(Thread thread) {
        Jdk.simulated(thread).interrupt();
    }

    public static boolean isInterrupted(Thread thread) {
        return Jdk.simulated(thread).isInterrupted();
    }

    public static boolean isAlive(Thread thread) {
        return isSimulated(thread) ? getState(thread) != Thread.State.TERMINATED : thread.isAlive();
    }

    public static Thread.State getState(Thread thread) {
        return Jdk.simulated(thread).state();
    }

    public static StackTraceElement[] getStackTrace(Thread thread) {
        return Jdk.simulated(thread).stack();
    }

    public static long getId(Thread thread) {
        return Jdk.simulated(thread).id();
    }

    /** Locks that several runs share tell threads apart by this. */
    public static long realId(Thread thread) {
        return Jdk.realId(thread);
    }

    public static boolean isSimulating() {
        return current() != null;
    }

    public static int nextThreadNumber() {
        return ((java.util.concurrent.atomic.AtomicInteger) current().own("threadNumber")).getAndIncrement();
    }

    // The worker as a process.

    public static Object own(Object shared, String field) {
        Simulated self = current();
        return self == null ? shared : self.own(field);
    }

    public static void enterInitializer(Class<?> type) {
        Simulated self = current();
        if (self != null) {
            self.enterInitializer(type);
        }
    }

    public static void needsClass(Class<?> type) {
        if (hasInitializerWaited) {
            Simulated self = current();
            if (self != null) {
                self.needsClass(type);
            }
        }
    }

    public static void exitInitializer(Class<?> type) {
        Simulated self = current();
        if (self != null) {
            self.exitInitializer(type);
        }
    }

    public static void readsStatic(String field) {
        if (watchesStatics) {
            Simulated self = current();
            if (self != null) {
                self.readsStatic(field);
            }
        }
    }

    public static ClassLoader getSystemClassLoader() {
        Simulated self = current();
        return self == null ? Thread.currentThread().getContextClassLoader() : self.classLoader();
    }

    public static int availableProcessors(Runtime runtime) {
        Simulated self = current();
        // Pools that are sized by it must be alike on every machine.
        return self != null && self.isRepeatable() ? 4 : runtime.availableProcessors();
    }

    public static void leaveSimulation(String deed) {
        Simulated self = current();
        if (self != null) {
            self.leaveSimulation(deed);
        }
    }

    public static void exitProcess(int status) {
        Simulated self = current();
        if (self != null) {
            self.exitProcess(status);
        }
    }

    /** A killed process runs no {@code catch} and no {@code finally}. */
    public static void throwIfDead() {
        Simulated self = current();
        if (self != null) {
            self.throwIfDead();
        }
    }
}
