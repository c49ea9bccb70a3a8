package stormglass.submit;

import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.ClusterSummary;
import org.apache.storm.generated.Nimbus;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.utils.NimbusClient;
import stormglass.threads.SimulatedThread;

/** Stands where a main method submits its topology. */
public final class Capture {
    private Capture() {}

    /** From now on, Storm's clients in this JVM reach no real Nimbus. */
    public static void standInForNimbus() {
        Object nimbus = Proxy.newProxyInstance(
                Nimbus.class.getClassLoader(),
                new Class<?>[] {Nimbus.Iface.class},
                (proxy, method, arguments) -> answer(method, arguments));
        new NimbusClient.LocalOverride((Nimbus.Iface) nimbus);
    }

    private static Object answer(Method method, Object[] arguments) {
        return switch (method.getName()) {
            case "submitTopology", "submitTopologyWithOpts" ->
                submit((String) arguments[0], arguments[2], (StormTopology) arguments[3], false);
            case "killTopology", "killTopologyWithOpts" -> {
                kill();
                yield null;
            }
            case "activate", "deactivate", "rebalance" -> {
                control("Nimbus." + method.getName());
                yield null;
            }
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

    /** Ends the run, if main has gone on after submitting. */
    public static void kill() {
        SimulatedThread self = SimulatedThread.current();
        if (self != null && self.process.onKill != null) {
            self.process.onKill.run();
        }
    }

    /** A call that would change the running topology must not pass without effect. */
    public static void control(String call) {
        SimulatedThread self = SimulatedThread.current();
        if (self != null && self.process.onKill != null) {
            throw unsupported(call);
        }
    }

    /** Returns only under {@code run_main}: what most mains do next is to wait, and to kill their topology. */
    public static <T> T submit(String name, Object config, StormTopology topology, boolean isLocal) {
        SimulatedThread self = SimulatedThread.current();
        Build build = self == null ? null : Build.underWayIn(self.process);
        if (build == null) {
            throw unsupported("Submitting a second topology");
        } else if (build.skips(name)) {
            return null;
        }
        build.complete(new Submission(name, plainCopy(config), topology, isLocal, List.of()));
        if (build.sequel == null) {
            self.waitForever();
        }
        return null;
    }

    /** Settings go through JSON on a cluster, which keeps neither order nor classes. */
    private static Object plainCopy(Object setting) {
        if (setting instanceof Map<?, ?> map) {
            Map<String, Object> copy = new HashMap<>();
            map.forEach((key, value) -> copy.put(String.valueOf(key), plainCopy(value)));
            return copy;
        }
        return setting instanceof List<?> list
                ? list.stream().map(Capture::plainCopy).toList()
                : setting;
    }
}
