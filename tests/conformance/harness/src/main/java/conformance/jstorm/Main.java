package conformance.jstorm;

import backtype.storm.LocalCluster;
import conformance.Batches;
import conformance.Case;
import conformance.CaseSpout;
import conformance.Exit;
import conformance.Recording;
import conformance.Topologies;
import java.util.List;
import java.util.Map;

/** Records the given case files on JStorm's LocalCluster. */
public final class Main implements Batches.Cluster {
    private final LocalCluster cluster;

    private Main() {
        // The supervisor derives its number of worker slots from these; every case needs one.
        System.setProperty(
                "storm.options", "supervisor.slots.port.cpu.weight=0.005,supervisor.slots.port.mem.weight=0.005");
        cluster = new LocalCluster();
    }

    public static void main(String[] files) {
        Exit.after(() -> {
            List<Case> cases = Case.load("jstorm", files);
            Batches.record(cases, new Main(), Recording.jarOf(LocalCluster.class), cases.size());
            return null;
        });
    }

    @Override
    public void submit(Case source) {
        Map<String, Object> config = source.config();
        config.put("topology.debug", false);
        config.put("topology.debug.recv.tuple", false);
        // Workers learn that the topology is active at their next poll, by default after 10 s.
        config.put("task.refresh.poll.secs", 1);
        cluster.submitTopology(
                source.name, config, Topologies.build(source, CaseSpout::new).createTopology());
    }

    /** JStorm's workers share a static shutdown flag, so stopping one would stop them all. */
    @Override
    public void kill(Case source) {}
}
