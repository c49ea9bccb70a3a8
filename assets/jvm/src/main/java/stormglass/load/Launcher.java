package stormglass.load;

/** The JVM's main class. It starts the host under the loader that rewrites Storm. */
public final class Launcher {
    private Launcher() {}

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Coverage.start();
        Thread.currentThread().setContextClassLoader(SharedLoader.INSTANCE);
        Class<?> host = SharedLoader.INSTANCE.loadClass("stormglass.host.Host");
        host.getMethod("main", String[].class).invoke(null, (Object) arguments);
    }
}
