package stormglass.jdk;

/**
 * A thread of the user's code, as {@link Hooks} needs it. Times are in nanoseconds. Its
 * {@code Thread} object is never really started: a {@link Carrier} runs its code.
 */
public abstract class Simulated {
    /** A wait without a timeout. */
    public static final long FOREVER = Long.MAX_VALUE;

    public final Thread thread;

    protected Simulated(Thread thread) {
        this.thread = thread;
        Jdk.setSimulated(thread, this);
    }

    // What the thread itself does.

    public abstract long nanoTime();

    public abstract long epochNanos();

    public abstract long random();

    /** Whether {@link #random} stands in for secure randomness too. */
    public abstract boolean isRepeatable();

    public abstract int newIdentityHash();

    /** For an object that has no field to keep it in. */
    public abstract int identityHashOf(Object object);

    public abstract void sleep(long nanos) throws InterruptedException;

    public abstract void park(long nanos);

    public abstract void await(Object monitor, long nanos) throws InterruptedException;

    /** Returns whether a simulated thread was waiting. */
    public abstract boolean signal(Object monitor, boolean all);

    public abstract void enter(Object monitor);

    public abstract void exit();

    /** A point at which another thread may go first. */
    public abstract void mayYield();

    /** The same, in a loop that says that it only waits. */
    public abstract void onSpinWait();

    /** Returns whether the child is simulated. If not, it must really be started. */
    public abstract boolean start(Thread child);

    public abstract void enterInitializer(Class<?> type);

    /** Waits if another thread is initializing it. */
    public abstract void needsClass(Class<?> type);

    public abstract void exitInitializer(Class<?> type);

    public abstract void readsStatic(String field);

    /** The worker's own counterpart of a static field of the JDK. */
    public abstract Object own(String field);

    public abstract ClassLoader classLoader();

    /** It does something that no simulation can follow. */
    public abstract void leaveSimulation(String deed);

    public abstract void exitProcess(int status);

    public abstract void throwIfDead();

    // What any thread may do to it.

    public abstract void unpark();

    public abstract void interrupt();

    public abstract boolean isInterrupted();

    public abstract Thread.State state();

    public abstract StackTraceElement[] stack();

    public abstract long id();
}
