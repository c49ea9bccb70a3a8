package stormglass.load;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import org.objectweb.asm.Opcodes;
import stormglass.jdk.Hooks;

/**
 * Lets JaCoCo count what runs here. As an agent it would see classes only once they are rewritten, and its reports would
 * not match them to their files. So its jar is on the boot class path instead, and instruments each class first.
 */
public final class Coverage {
    /** The package of the agent's classes, which differs with each of its versions; null without coverage. */
    private static final String AGENT = System.getProperty("stormglass.jacoco");

    /** A long, a text and an int. */
    private static final int STACK_FOR_PROBES = 4;

    private Coverage() {}

    /** Starts JaCoCo outside every run, so that a seed means the same with and without it. */
    public static void start() throws ReflectiveOperationException {
        if (AGENT != null) {
            agent("Offline")
                    .getMethod("getProbes", long.class, String.class, int.class)
                    .invoke(null, 0L, "stormglass", 0);
        }
    }

    /** A project's own classes are those in folders. */
    static byte[] instrument(String name, ClassFile file) {
        if (AGENT == null
                || !file.domain().getCodeSource().getLocation().getPath().endsWith("/")) {
            return file.bytes();
        }
        try {
            Class<?> generator = agent("core.runtime.IExecutionDataAccessorGenerator");
            InvocationHandler handler = (proxy, method, arguments) -> writeProbeLookup(arguments);
            Object instrumenter = agent("core.instr.Instrumenter")
                    .getConstructor(generator)
                    .newInstance(Proxy.newProxyInstance(null, new Class<?>[] {generator}, handler));
            Method instrument = instrumenter.getClass().getMethod("instrument", byte[].class, String.class);
            return (byte[]) instrument.invoke(instrumenter, file.bytes(), name);
        } catch (ReflectiveOperationException refused) {
            System.err.println("JaCoCo cannot instrument " + name + ": " + refused.getCause());
            return file.bytes();
        }
    }

    /** The arguments are a class's id, its name, its number of probes, and the agent's own {@code MethodVisitor}. */
    private static int writeProbeLookup(Object[] arguments) throws ReflectiveOperationException {
        Class<?> visitor = agent("asm.MethodVisitor");
        for (int index = 0; index < 3; index++) {
            visitor.getMethod("visitLdcInsn", Object.class).invoke(arguments[3], arguments[index]);
        }
        String owner = AGENT.replace('.', '/') + "/Offline";
        visitor.getMethod("visitMethodInsn", int.class, String.class, String.class, String.class, boolean.class)
                .invoke(arguments[3], Opcodes.INVOKESTATIC, owner, "getProbes", "(JLjava/lang/String;I)[Z", false);
        return STACK_FOR_PROBES;
    }

    /** Adds to JaCoCo's file. This JVM ends without running shutdown hooks. */
    public static void save() {
        if (AGENT == null) {
            return;
        }
        Hooks.enterHost();
        try {
            Object agent = Class.forName("org.jacoco.agent.rt.RT")
                    .getMethod("getAgent")
                    .invoke(null);
            // Two threads of one process cannot both lock the file.
            synchronized (agent) {
                agent.getClass().getMethod("dump", boolean.class).invoke(agent, false);
            }
        } catch (ReflectiveOperationException refused) {
            System.err.println("JaCoCo cannot write its file: " + refused.getCause());
        } finally {
            Hooks.exitHost();
        }
    }

    private static Class<?> agent(String name) throws ClassNotFoundException {
        return Class.forName(AGENT + "." + name);
    }
}
