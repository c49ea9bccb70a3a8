package stormglass.load;

import java.sql.Driver;
import java.sql.DriverManager;
import java.util.Collections;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.WeakHashMap;
import stormglass.jdk.Hooks;
import stormglass.jdk.Jdk;

/** Gives each worker its own JDBC drivers. {@code DriverManager} shows a caller only those of its own loader. */
public final class JdbcDrivers {
    private static final Set<ClassLoader> LOADED =
            Collections.synchronizedSet(Collections.newSetFromMap(new WeakHashMap<>()));
    private static volatile boolean isUsed;

    private JdbcDrivers() {}

    /** Has the JVM's own search, which only the first run would see, find none of the user's drivers. */
    public static synchronized void noteUse() {
        if (isUsed) {
            return;
        }
        Thread caller = Hooks.currentThread();
        ClassLoader callers = caller.getContextClassLoader();
        Hooks.enterHost();
        try {
            caller.setContextClassLoader(ClassLoader.getPlatformClassLoader());
            DriverManager.getDrivers();
            isUsed = true;
        } finally {
            caller.setContextClassLoader(callers);
            Hooks.exitHost();
        }
    }

    /** Makes that search for the calling worker. A driver registers itself as its class is initialized. */
    public static void load() {
        noteUse();
        ClassLoader loader = Hooks.getSystemClassLoader();
        if (LOADED.contains(loader)) {
            return;
        }
        try {
            ServiceLoader.load(Driver.class, loader).stream().forEach(provider -> {
                Hooks.needsClass(provider.type());
                provider.get();
            });
        } catch (ServiceConfigurationError | LinkageError broken) {
            // DriverManager too stops at a broken driver, and says nothing.
        }
        LOADED.add(loader);
    }

    /** They would keep a dead worker's classes in memory. Only those classes may call {@code deregisterDriver}. */
    public static void forget(ClassLoader loader) {
        if (isUsed && Jdk.field(DriverManager.class, null, "registeredDrivers") instanceof List<?> registered) {
            registered.removeIf(it -> Jdk.field(it.getClass(), it, "driver") instanceof Driver driver
                    && driver.getClass().getClassLoader() == loader);
        }
    }
}
