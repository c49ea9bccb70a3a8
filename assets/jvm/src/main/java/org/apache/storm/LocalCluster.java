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
 * Hides Storm's class of this name, which would start daemons. It takes one topology, and can
 * kill it.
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
        Capture.submit(name, config, topology, true);
        return new LocalTopology();
    }

    public LocalTopology submitTopologyWithOpts(
            String name, Map<String, Object> config, StormTopology topology, SubmitOptions options) {
        return submitTopology(name, config, topology);
    }

    public void uploadNewCredentials(String name, Credentials credentials) {}

    public void killTopology(String name) {
        Capture.kill();
    }

    public void killTopologyWithOpts(String name, KillOptions options) {
        Capture.kill();
    }

    public void activate(String name) {
        Capture.control("LocalCluster.activate");
    }

    public void deactivate(String name) {
        Capture.control("LocalCluster.deactivate");
    }

    public void rebalance(String name, RebalanceOptions options) {
        Capture.control("LocalCluster.rebalance");
    }

    public void advanceClusterTime(int seconds) {
        org.apache.storm.utils.Utils.sleep(seconds * 1000L);
    }

    public void advanceClusterTime(int seconds, int step) {
        advanceClusterTime(seconds);
    }

    public void shutdown() {
        Capture.kill();
    }

    public void close() {
        Capture.kill();
    }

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

        public void close() {
            Capture.kill();
        }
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
