package stormglass.host;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.locks.LockSupport;
import org.apache.storm.generated.ClusterSummary;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.NimbusClient;

/** Runs a user's main method up to the point where it submits a topology. */
public final class Capture {
    private static final CompletableFuture<Submission> SUBMITTED = new CompletableFuture<>();
    private static volatile Thread mainThread;

    private record Submission(String name, Object config, StormTopology topology) {}

    private Capture() {}

    /** From now on, Storm's clients in this JVM reach no real Nimbus. */
    static void standInForNimbus() {
        Object nimbus = Proxy.newProxyInstance(
                Nimbus.class.getClassLoader(),
                new Class<?>[] {Nimbus.Iface.class},
                (proxy, method, arguments) -> answer(method, arguments));
        new NimbusClient.LocalOverride((Nimbus.Iface) nimbus);
    }

    private static Object answer(Method method, Object[] arguments) {
        return switch (method.getName()) {
            case "submitTopology", "submitTopologyWithOpts" ->
                    submit((String) arguments[0], arguments[2], (StormTopology) arguments[3]);
            case "isTopologyNameAllowed" -> true;
            case "beginFileUpload", "toString" -> "stormglass";
            case "getNimbusConf" -> "{}";
            case "getTopologySummaries" -> new ArrayList<>();
            case "getClusterInfo" -> emptyCluster();
            default -> {
                if (method.getReturnType() != void.class) {
                    throw unsupported("Nimbus." + method.getName());
                }
                yield null;
            }
        };
    }

    public static ClusterSummary emptyCluster() {
        return new ClusterSummary(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    }

    public static RuntimeException unsupported(String call) {
        return new UnsupportedOperationException(call + " needs a real cluster, and stormglass has none");
    }

    /** Never returns: what a main method does next is to wait, and to kill its topology. */
    public static <T> T submit(String name, Object config, StormTopology topology) {
        SUBMITTED.complete(new Submission(name, plainCopy(config), topology));
        while (true) {
            LockSupport.park();
            Thread.interrupted();
        }
    }

    /** Settings go through JSON on a cluster, which keeps neither order nor classes. */
    private static Object plainCopy(Object setting) {
        if (setting instanceof Map<?, ?> map) {
            Map<String, Object> copy = new HashMap<>();
            map.forEach((key, value) -> copy.put(String.valueOf(key), plainCopy(value)));
            return copy;
        }
        return setting instanceof List<?> list ? list.stream().map(Capture::plainCopy).toList() : setting;
    }

    /** The thread that a channel's call is waiting for. */
    static Thread threadOf(Channel channel) {
        return mainThread != null && !SUBMITTED.isDone() ? mainThread : channel;
    }

    static Map<String, Object> fromMain(String className, List<String> arguments) throws Exception {
        Method main;
        try {
            main = Flux.load(className).getMethod("main", String[].class);
        } catch (NoSuchMethodException missing) {
            throw new Channel.Refusal("`" + className + "` has no `public static void main(String[])`");
        }
        main.setAccessible(true);
        // StormSubmitter insists on a file to upload.
        Path anyFile = Path.of(Capture.class.getResource("Capture.class").toURI());
        System.setProperty("storm.jar", anyFile.toString());
        String name = "`" + main.getDeclaringClass().getName() + ".main`";
        mainThread = new Thread(() -> run(main, name, arguments.toArray(new String[0])), "main");
        mainThread.start();
        try {
            Submission submission = SUBMITTED.get();
            if (submission == null) {
                return Map.of("not_submitted", name + " returned without submitting a topology: does it need `args`?");
            }
            return Description.of(submission.name(), submission.config(), submission.topology());
        } catch (ExecutionException failure) {
            throw (Exception) failure.getCause();
        }
    }

    private static void run(Method main, String name, String[] arguments) {
        try {
            main.invoke(null, (Object) arguments);
            SUBMITTED.complete(null);
        } catch (ReflectiveOperationException | RuntimeException | LinkageError error) {
            SUBMITTED.completeExceptionally(new Channel.Refusal(name + " threw " + Channel.describe(error)));
        }
    }
}
