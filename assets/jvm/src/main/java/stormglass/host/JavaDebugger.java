package stormglass.host;

import java.util.Properties;
import stormglass.jdk.Jdk;

/** Waits for an IDE to attach to this JVM's debug agent. */
final class JavaDebugger {
    private static final long PERIOD = 50_000_000;
    /** An IDE sets its breakpoints just after it has attached, and nothing tells when it is done. */
    private static final int PERIODS_FOR_BREAKPOINTS = 40;

    private JavaDebugger() {}

    static void await() {
        while (isListening()) {
            Jdk.park(PERIOD);
        }
        for (int left = PERIODS_FOR_BREAKPOINTS; left > 0; left--) {
            Jdk.park(PERIOD);
        }
    }

    /** The agent clears this property while it has a debugger. */
    private static boolean isListening() {
        try {
            Object properties = Class.forName("jdk.internal.vm.VMSupport")
                    .getMethod("getAgentProperties")
                    .invoke(null);
            return !((Properties) properties)
                    .getProperty("sun.jdwp.listenerAddress", "")
                    .isEmpty();
        } catch (ReflectiveOperationException unknownJdk) {
            throw new IllegalStateException("this JDK does not tell whether a debugger is attached", unknownJdk);
        }
    }
}
