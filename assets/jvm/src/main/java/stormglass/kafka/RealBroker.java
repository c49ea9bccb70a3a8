package stormglass.kafka;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import stormglass.jdk.Jdk;
import stormglass.threads.SimulatedThread;

/** Without the {@code kafka} key clients are real, and one that has no broker would try for minutes. */
public final class RealBroker {
    private static final int CONNECT_MILLIS = 3000;
    /** A broker that the code has just started may need a moment. Only the first client waits for that. */
    private static final long PATIENCE = 3_000_000_000L;

    private static final Map<List<String>, Boolean> HAS_ANSWERED = new ConcurrentHashMap<>();

    private RealBroker() {}

    /** Ends the worker unless one of the servers that the client is about to dial takes a connection. */
    public static void require(List<String> servers) {
        SimulatedThread self = SimulatedThread.current();
        Boolean earlier = HAS_ANSWERED.get(servers);
        if (self == null || servers.isEmpty() || Boolean.TRUE.equals(earlier)) {
            return;
        }
        long end = System.nanoTime() + (earlier == null ? PATIENCE : 0);
        // As the host's own work, so that a run which ends here has not left the simulation.
        stormglass.jdk.Hooks.enterHost();
        boolean isUp;
        while (!(isUp = servers.stream().anyMatch(RealBroker::answers)) && System.nanoTime() < end) {
            Jdk.park(PATIENCE / 30);
        }
        stormglass.jdk.Hooks.exitHost();
        HAS_ANSWERED.put(List.copyOf(servers), isUp);
        if (!isUp) {
            self.fail("its Kafka client finds no broker at " + String.join(", ", servers)
                    + ". To run against a simulated broker, give the scenario a `kafka` key, such as"
                    + " `kafka: {topics: {TOPIC: {values: [[key, value]]}}}`");
        }
    }

    /** With the key, only a kind of client that has no stand-in gets this far. */
    public static void refuse(List<String> servers) {
        throw new UnsupportedOperationException("this kind of Kafka client is not modelled by stormglass's simulated"
                + " broker, and would connect to " + String.join(", ", servers)
                + ": override the component, or remove the `kafka` key to use a real broker");
    }

    private static boolean answers(String server) {
        int colon = server.lastIndexOf(':');
        String host = server.substring(0, Math.max(0, colon)).replaceAll(".*://|[\\[\\]]", "");
        try (Socket socket = new Socket()) {
            socket.connect(new InetSocketAddress(host, Integer.parseInt(server.substring(colon + 1))), CONNECT_MILLIS);
            return true;
        } catch (IOException | IllegalArgumentException absent) {
            return false;
        }
    }
}
