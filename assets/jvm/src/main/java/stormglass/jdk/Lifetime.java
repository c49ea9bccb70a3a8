package stormglass.jdk;

import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** What rewritten code calls so that nothing of a worker outlasts it. Like {@link Hooks}, it has no initializer. */
public final class Lifetime {
    /** The killed threads that have yet to unwind. While there are none, a method's check is one read. */
    private static int dying;

    private Lifetime() {}

    public static synchronized void countDying(int change) {
        dying += change;
    }

    /** The JDK catches what unwinds a killed thread, and would go on to callbacks and queued jobs. */
    public static void enterMethod() {
        if (dying > 0) {
            Hooks.throwIfDead();
        }
    }

    /** A worker is always killed, so its hooks never run. */
    public static void addShutdownHook(Thread hook) {
        Objects.requireNonNull(hook);
        if (shutdownHooks().contains(hook)) {
            throw new IllegalArgumentException("Hook previously registered");
        }
        shutdownHooks().add(hook);
    }

    public static boolean removeShutdownHook(Thread hook) {
        return shutdownHooks().remove(Objects.requireNonNull(hook));
    }

    public static void setDefaultUncaughtExceptionHandler(Thread.UncaughtExceptionHandler handler) {
        defaultHandler().set(handler);
    }

    public static Thread.UncaughtExceptionHandler getDefaultUncaughtExceptionHandler() {
        return defaultHandler().get();
    }

    @SuppressWarnings("unchecked")
    private static List<Thread> shutdownHooks() {
        return (List<Thread>) Hooks.current().own("shutdownHooks");
    }

    @SuppressWarnings("unchecked")
    private static AtomicReference<Thread.UncaughtExceptionHandler> defaultHandler() {
        return (AtomicReference<Thread.UncaughtExceptionHandler>)
                Hooks.current().own("defaultHandler");
    }
}
