package conformance;

import java.util.concurrent.Callable;

/** Ends the JVM when the work does: local clusters leave threads behind and are slow to close. */
public final class Exit {
    private Exit() {}

    public static void after(Callable<?> work) {
        try {
            work.call();
            Runtime.getRuntime().halt(0);
        } catch (Throwable error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
