package stormglass.jdk;

import java.lang.reflect.Field;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import jdk.internal.misc.Unsafe;

/** The JDK's internals, for which this package is patched into {@code java.base}. */
public final class Jdk {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long SIMULATED = UNSAFE.objectFieldOffset(Thread.class, "simulated");
    private static final long THREAD_ID = UNSAFE.objectFieldOffset(Thread.class, "tid");
    private static final long OWNER =
            UNSAFE.objectFieldOffset(AbstractOwnableSynchronizer.class, "exclusiveOwnerThread");

    private Jdk() {}

    /** Null for a real thread. */
    public static Simulated simulated(Thread thread) {
        return (Simulated) UNSAFE.getReferenceVolatile(thread, SIMULATED);
    }

    static void setSimulated(Thread thread, Simulated simulated) {
        UNSAFE.putReferenceVolatile(thread, SIMULATED, simulated);
    }

    static long realId(Thread thread) {
        return UNSAFE.getLong(thread, THREAD_ID);
    }

    /** Who holds the lock that a parked thread names as its blocker, if that is known. */
    public static Thread ownerOf(Object blocker) {
        return blocker instanceof AbstractOwnableSynchronizer
                ? (Thread) UNSAFE.getReferenceVolatile(blocker, OWNER)
                : null;
    }

    /** A private field that holds an object, or null if this JDK has none such. It is static if {@code object} is null. */
    public static Object field(Class<?> type, Object object, String name) {
        try {
            Field field = type.getDeclaredField(name);
            return object == null
                    ? UNSAFE.getReference(UNSAFE.staticFieldBase(field), UNSAFE.staticFieldOffset(field))
                    : UNSAFE.getReference(object, UNSAFE.objectFieldOffset(field));
        } catch (NoSuchFieldException renamed) {
            return null;
        }
    }

    /** Really parks, for a positive time or {@link Simulated#FOREVER}. */
    public static void park(long nanos) {
        UNSAFE.park(false, nanos == Simulated.FOREVER ? 0 : Math.max(nanos, 1));
    }

    static void park(boolean isAbsolute, long time) {
        UNSAFE.park(isAbsolute, time);
    }

    /** Really unparks. */
    public static void unpark(Object thread) {
        UNSAFE.unpark(thread);
    }
}
