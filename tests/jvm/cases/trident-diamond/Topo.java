package cases.tridentdiamond;

import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.task.IMetricsContext;
import org.apache.storm.trident.Stream;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.BaseFilter;
import org.apache.storm.trident.operation.TridentCollector;
import org.apache.storm.trident.state.BaseStateUpdater;
import org.apache.storm.trident.state.State;
import org.apache.storm.trident.state.StateFactory;
import org.apache.storm.trident.testing.FixedBatchSpout;
import org.apache.storm.trident.tuple.TridentTuple;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

public class Topo {
    static class Keep extends BaseFilter {
        public boolean isKeep(TridentTuple tuple) {
            return true;
        }
    }
    /** Throws unless each of the two batches with data has the expected number of rows. */
    static class Store implements State, StateFactory {
        final String name;
        final int expected;
        int written;

        Store(String name, int expected) {
            this.name = name;
            this.expected = expected;
        }

        public State makeState(Map<String, Object> conf, IMetricsContext metrics, int partition, int partitions) {
            return this;
        }

        public void beginCommit(Long batch) {
            written = 0;
        }

        public void commit(Long batch) {
            if (batch > 2) {
                return;
            }
            System.out.println("GOT " + written + " rows of batch " + batch + " in " + name);
            if (written != expected) {
                throw new IllegalStateException(name + " got " + written + " rows, not " + expected);
            }
        }
    }

    static class Write extends BaseStateUpdater<Store> {
        public void updateState(Store store, List<TridentTuple> tuples, TridentCollector out) {
            store.written += tuples.size();
        }
    }

    static Stream diamond(TridentTopology topology, Stream in) {
        return topology.merge(in.filter(new Keep()), in);
    }

    public static void main(String[] args) throws Exception {
        Fields key = new Fields("key");
        TridentTopology topology = new TridentTopology();
        Stream events = topology.newStream(
                "events",
                new FixedBatchSpout(key, 2, new Values("a"), new Values("b"), new Values("c"), new Values("d")));
        events.partitionPersist(new Store("raw", 2), key, new Write());
        diamond(topology, diamond(topology, events))
                .partitionBy(key)
                .partitionPersist(new Store("merged", 8), key, new Write());
        Config config = new Config();
        config.setMessageTimeoutSecs(3);
        config.put(Config.TOPOLOGY_ENABLE_MESSAGE_TIMEOUTS, true); // a LocalCluster turns them off
        config.setMaxSpoutPending(1);
        StormSubmitter.submitTopology("trident-diamond", config, topology.build());
    }
}
