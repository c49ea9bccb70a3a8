package real;

import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.shade.net.minidev.json.JSONValue;
import org.apache.storm.shade.org.yaml.snakeyaml.Yaml;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/**
 * Runs the main methods of scenario files on one LocalCluster, several at a time, and checks their
 * expectations. A file that has none gets what Storm did as its expectations.
 */
public final class OnStorm {
    private static final int AT_ONCE = 6;
    private static final int SECONDS_TO_START = 120;
    private static final int SECONDS_TO_RUN = 45;
    /** Longer than any case is silent before it goes on. */
    private static final int QUIET_SECONDS = 8;

    private static final ThreadLocal<String> NAME = new ThreadLocal<>();

    private final LocalCluster cluster;
    private final AtomicInteger submitted = new AtomicInteger();

    private OnStorm() throws Exception {
        Map<String, Object> config = new HashMap<>(Map.of(Config.STORM_LOCAL_HOSTNAME, "localhost"));
        // Idle executors sleep instead of spinning, so that many topologies fit on a small machine.
        for (String waiter : List.of("spout", "bolt", "backpressure")) {
            config.put("topology." + waiter + ".wait.progressive.level2.count", 1);
            config.put("topology." + waiter + ".wait.progressive.level3.sleep.millis", 20);
        }
        cluster = new LocalCluster.Builder()
                .withSupervisors(1)
                .withPortsPerSupervisor(6 * AT_ONCE)
                .withDaemonConf(config)
                .build();
        new NimbusClient.LocalOverride(renamingNimbus());
    }

    @SuppressWarnings("removal")
    public static void main(String[] files) throws Exception {
        var verdicts = System.err;
        System.setErr(System.out);
        OnStorm storm = new OnStorm();
        // A worker that dies would take the whole cluster with it.
        System.setSecurityManager(new SecurityManager() {
            @Override
            public void checkPermission(java.security.Permission any) {}

            @Override
            public void checkPermission(java.security.Permission any, Object context) {}

            @Override
            public void checkExit(int status) {
                throw new SecurityException("a worker tried to exit");
            }
        });
        ExecutorService pool = Executors.newFixedThreadPool(AT_ONCE);
        var runs = Stream.of(files)
                .map(file -> pool.submit(() -> storm.run(Path.of(file))))
                .toList();
        int wrong = 0;
        for (int index = 0; index < files.length; index++) {
            List<String> unmet;
            try {
                unmet = runs.get(index).get();
            } catch (java.util.concurrent.ExecutionException error) {
                unmet = List.of(error.getCause().toString());
            }
            verdicts.println((unmet.isEmpty() ? "ok   " : "FAIL ") + files[index]);
            unmet.forEach(line -> verdicts.println("     " + line));
            wrong += unmet.isEmpty() ? 0 : 1;
        }
        System.setSecurityManager(null);
        Runtime.getRuntime().halt(wrong == 0 ? 0 : 1);
    }

    /** Gives each submission a name of its own, and the hook that observes it. */
    @SuppressWarnings("unchecked")
    private Nimbus.Iface renamingNimbus() {
        return (Nimbus.Iface) Proxy.newProxyInstance(
                OnStorm.class.getClassLoader(), new Class<?>[] {Nimbus.Iface.class}, (proxy, method, args) -> {
                    if (!method.getName().startsWith("submitTopology")) {
                        return method.invoke(cluster, args);
                    }
                    Map<String, Object> config = (Map<String, Object>) JSONValue.parse((String) args[2]);
                    List<Object> hooks =
                            new ArrayList<>((List<?>) config.getOrDefault(Config.TOPOLOGY_AUTO_TASK_HOOKS, List.of()));
                    hooks.add(Observed.Hook.class.getName());
                    config.put(Config.TOPOLOGY_AUTO_TASK_HOOKS, hooks);
                    cluster.submitTopology(NAME.get(), config, (StormTopology) args[3]);
                    return null;
                });
    }

    /** Returns what did not hold. */
    @SuppressWarnings("unchecked")
    private List<String> run(Path file) throws Exception {
        Map<String, Object> scenario = new Yaml().load(Files.readString(file));
        Map<String, Object> topology = (Map<String, Object>) scenario.get("topology");
        var expected = (List<Map<String, Object>>) scenario.get("expect");
        String[] args = ((List<?>) topology.getOrDefault("args", List.of()))
                .stream().map(Object::toString).toArray(String[]::new);
        NAME.set("topology" + submitted.incrementAndGet());
        System.out.println(NAME.get() + " is " + file);
        Class.forName((String) topology.get("main"))
                .getMethod("main", String[].class)
                .invoke(null, (Object) args);

        Observed observed = Observed.of(NAME.get());
        await(SECONDS_TO_START, observed::hasBegun);
        await(
                SECONDS_TO_RUN,
                () -> expected == null
                        ? observed.isQuietFor(QUIET_SECONDS)
                        : observed.isQuietFor(QUIET_SECONDS / 2)
                                && Expectations.unmet(expected, observed).isEmpty());
        List<String> unmet = !observed.hasBegun()
                ? List.of("it never emitted")
                : expected == null ? List.of() : Expectations.unmet(expected, observed);
        if (expected == null) {
            Files.writeString(file, Expectations.describing(observed), StandardOpenOption.APPEND);
        }
        cluster.killTopologyWithOpts(NAME.get(), LocalCluster.KILL_NOW);
        return unmet;
    }

    private static void await(int seconds, java.util.function.BooleanSupplier isDone) {
        for (int left = 4 * seconds; left > 0 && !isDone.getAsBoolean(); left--) {
            Utils.sleep(250);
        }
    }
}
