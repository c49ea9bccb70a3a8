package conformance.storm;

import conformance.Batches;
import conformance.Case;
import conformance.CaseSpout;
import conformance.Exit;
import conformance.Recording;
import conformance.Topologies;
import java.util.HashMap;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;

/** Records the given case files on Storm's LocalCluster. */
public final class Main implements Batches.Cluster {
    private static final int CASES_AT_ONCE = 6;
    private static final int WORKER_SLOTS = 30;

    private final LocalCluster cluster;

    private Main() throws Exception {
        cluster = new LocalCluster.Builder()
                .withSupervisors(1)
                .withPortsPerSupervisor(WORKER_SLOTS)
                .withDaemonConf(daemonConfig())
                .build();
    }

    public static void main(String[] files) {
        Exit.after(() -> {
            Batches.record(Case.load("storm", files), new Main(), Recording.jarOf(LocalCluster.class), CASES_AT_ONCE);
            return null;
        });
    }

    @Override
    public void submit(Case source) throws Exception {
        cluster.submitTopology(
                source.name,
                source.config(),
                Topologies.build(source, CaseSpout::new).createTopology());
    }

    @Override
    public void kill(Case source) throws Exception {
        cluster.killTopologyWithOpts(source.name, LocalCluster.KILL_NOW);
    }

    private static Map<String, Object> daemonConfig() {
        Map<String, Object> config = new HashMap<>();
        config.put(Config.STORM_LOCAL_HOSTNAME, "localhost");
        // Local mode turns timeouts off; a real cluster has them on.
        config.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, true);
        // Idle executors sleep instead of spinning, so that many topologies fit on a small machine.
        for (String waiter : new String[] {"bolt", "backpressure"}) {
            config.put("topology." + waiter + ".wait.progressive.level2.count", 1);
            config.put("topology." + waiter + ".wait.progressive.level3.sleep.millis", 10);
        }
        config.put("topology.spout.wait.progressive.level3.sleep.millis", 10);
        return config;
    }
}
