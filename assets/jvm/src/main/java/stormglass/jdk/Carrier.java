package stormglass.jdk;

/**
 * A real thread, on which simulated threads take turns to run. Rewritten code sees the mounted one
 * as the current thread, so a call can pass from one executor to the next without a context switch.
 */
public final class Carrier extends Thread {
    private static final long STACK_BYTES = 8 << 20;

    /** Null while the host's own work goes on, for which clocks, locks and threads are real. */
    public Simulated mounted;

    private Simulated unmounted;
    private int hostDepth;

    public Carrier(Runnable work) {
        super(null, work, "stormglass carrier", STACK_BYTES, false);
        setDaemon(true);
    }

    /** The simulated thread on whose behalf this one runs, mounted or not. */
    public Simulated served() {
        return hostDepth > 0 ? unmounted : mounted;
    }

    void enterHost() {
        if (hostDepth++ == 0) {
            unmounted = mounted;
            mounted = null;
        }
    }

    void exitHost() {
        if (--hostDepth == 0) {
            mounted = unmounted;
            unmounted = null;
        }
    }

    @Override
    public ClassLoader getContextClassLoader() {
        Simulated served = served();
        return served == null ? super.getContextClassLoader() : served.thread.getContextClassLoader();
    }
}
