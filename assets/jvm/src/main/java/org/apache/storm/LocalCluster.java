package org.apache.storm;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.storm.cluster.IStormClusterState;
import org.apache.storm.generated.ClusterSummary;
import org.apache.storm.generated.Credentials;
import org.apache.storm.generated.GetInfoOptions;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.RebalanceOptions;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.generated.SubmitOptions;
import org.apache.storm.generated.TopologyInfo;
import org.apache.storm.generated.TopologySummary;
import stormglass.submit.Capture;

/**
 * Hides Storm's class of this name, which would start daemons. Submitting never returns, so the
 * other methods need only serve a cluster on which nothing runs yet.
 */
@SuppressWarnings({"try", "deprecation"})
public class LocalCluster implements ILocalCluster {
    public LocalCluster() {}

    public LocalCluster(String zooKeeperHost, Long zooKeeperPort) {}

    public static <T> T withLocalModeOverride(Callable<T> body, long seconds) throws Exception {
        return body.call();
    }

    public static <T> T withLocalModeOverride(Callable<T> body, long seconds, Map<String, Object> config)
            throws Exception {
        return body.call();
    }

    public LocalTopology submitTopology(String name, Map<String, Object> config, StormTopology topology) {
        return Capture.submit(name, config, topology, true);
    }

    public LocalTopology submitTopologyWithOpts(
            String name, Map<String, Object> config, StormTopology topology, SubmitOptions options) {
        return Capture.submit(name, config, topology, true);
    }

    public void uploadNewCredentials(String name, Credentials credentials) {}

    public void killTopology(String name) {}

    public void killTopologyWithOpts(String name, KillOptions options) {}

    public void activate(String name) {}

    public void deactivate(String name) {}

    public void rebalance(String name, RebalanceOptions options) {}

    public void advanceClusterTime(int seconds) {}

    public void advanceClusterTime(int seconds, int step) {}

    public void shutdown() {}

    public void close() {}

    public ClusterSummary getClusterInfo() {
        return Capture.emptyCluster();
    }

    public List<TopologySummary> getTopologySummaries() {
        return List.of();
    }

    public String getTrackedId() {
        return null;
    }

    public String getTopologyConf(String id) {
        throw noTopology();
    }

    public StormTopology getTopology(String id) {
        throw noTopology();
    }

    public TopologySummary getTopologySummary(String id) {
        throw noTopology();
    }

    public TopologySummary getTopologySummaryByName(String name) {
        throw noTopology();
    }

    public TopologyInfo getTopologyInfo(String id) {
        throw noTopology();
    }

    public TopologyInfo getTopologyInfoByName(String name) {
        throw noTopology();
    }

    public TopologyInfo getTopologyInfoWithOpts(String id, GetInfoOptions options) {
        throw noTopology();
    }

    public TopologyInfo getTopologyInfoByNameWithOpts(String name, GetInfoOptions options) {
        throw noTopology();
    }

    public IStormClusterState getClusterState() {
        throw noTopology();
    }

    private static RuntimeException noTopology() {
        return Capture.unsupported("Asking a LocalCluster about its state");
    }

    public class LocalTopology extends StormTopology implements ILocalTopology {
        private static final long serialVersionUID = 1;

        public void close() {}
    }

    public static class Builder {
        public Builder withSupervisors(int count) {
            return this;
        }

        public Builder withPortsPerSupervisor(int count) {
            return this;
        }

        public Builder withSupervisorSlotPortMin(Number port) {
            return this;
        }

        public Builder withDaemonConf(Map<String, Object> config) {
            return this;
        }

        public Builder withDaemonConf(String key, Object value) {
            return this;
        }

        public Builder withNimbusDaemon() {
            return this;
        }

        public Builder withNimbusDaemon(Boolean wanted) {
            return this;
        }

        public Builder withSimulatedTime() {
            return this;
        }

        public Builder withSimulatedTime(boolean wanted) {
            return this;
        }

        public Builder withTracked() {
            return this;
        }

        public Builder withTracked(String id) {
            return this;
        }

        public LocalCluster build() {
            return new LocalCluster();
        }
    }
}
