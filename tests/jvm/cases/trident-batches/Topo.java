package cases.tridentbatches;

import java.util.List;
import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.FailedException;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.BaseFilter;
import org.apache.storm.trident.operation.TridentCollector;
import org.apache.storm.trident.operation.builtin.Sum;
import org.apache.storm.trident.spout.IPartitionedTridentSpout;
import org.apache.storm.trident.spout.ISpoutPartition;
import org.apache.storm.trident.testing.MemoryMapState;
import org.apache.storm.trident.topology.TransactionAttempt;
import org.apache.storm.trident.tuple.TridentTuple;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

public class Topo {
    /** The numbers 1 to 20, two to a batch. Only ZooKeeper knows how far it has come. */
    static class Numbers implements IPartitionedTridentSpout<Integer, ISpoutPartition, Number> {
        final long pollMillis;

        Numbers(long pollMillis) {
            this.pollMillis = pollMillis;
        }

        public Coordinator<Integer> getCoordinator(Map<String, Object> conf, TopologyContext context) {
            return new Coordinator<>() {
                public Integer getPartitionsForBatch() {
                    return 1;
                }

                public boolean isReady(long txid) {
                    return true;
                }

                public void close() {}
            };
        }

        public Emitter<Integer, ISpoutPartition, Number> getEmitter(Map<String, Object> conf, TopologyContext context) {
            return new Emitter<>() {
                public List<ISpoutPartition> getOrderedPartitions(Integer count) {
                    return List.of(() -> "only");
                }

                public Map<ISpoutPartition, Number> emitBatchNew(
                        TransactionAttempt tx,
                        TridentCollector out,
                        java.util.Set<ISpoutPartition> partitions,
                        Map<ISpoutPartition, Number> last) {
                    ISpoutPartition only = partitions.iterator().next();
                    Number first = last.get(only) == null ? 1 : last.get(only).intValue() + 2;
                    reEmitPartitionBatch(tx, out, only, first);
                    return Map.of(only, first);
                }

                public void reEmitPartitionBatch(
                        TransactionAttempt tx, TridentCollector out, ISpoutPartition partition, Number first) {
                    Utils.sleep(pollMillis);
                    for (int n = first.intValue(); n < first.intValue() + 2 && n <= 20; n++) {
                        out.emit(new Values("all", n));
                    }
                }

                public void refreshPartitions(List<ISpoutPartition> partitions) {}

                public void close() {}
            };
        }

        public Map<String, Object> getComponentConfiguration() {
            return null;
        }

        public Fields getOutputFields() {
            return new Fields("key", "n");
        }
    }

    static class Check extends BaseFilter {
        final int poison;

        Check(int poison) {
            this.poison = poison;
        }

        public boolean isKeep(TridentTuple tuple) {
            System.out.println("GOT " + tuple.getValues());
            if (tuple.getInteger(0) == poison) {
                throw new FailedException("cannot store " + poison);
            }
            return true;
        }
    }

    /** The arguments are how long a batch takes to read, and a number that always fails. */
    public static void main(String[] args) throws Exception {
        TridentTopology topology = new TridentTopology();
        topology.newStream("numbers", new Numbers(args.length > 0 ? Long.parseLong(args[0]) : 0))
                .shuffle()
                .each(new Fields("n"), new Check(args.length > 1 ? Integer.parseInt(args[1]) : 0))
                .name("check")
                .groupBy(new Fields("key"))
                .persistentAggregate(new MemoryMapState.Factory(), new Fields("n"), new Sum(), new Fields("sum"));
        StormSubmitter.submitTopology("batches", new Config(), topology.build());
    }
}
