package cases.oldstorm010;

import backtype.storm.Config;
import backtype.storm.LocalCluster;
import backtype.storm.task.TopologyContext;
import backtype.storm.topology.FailedException;
import backtype.storm.tuple.Fields;
import backtype.storm.tuple.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import storm.trident.TridentTopology;
import storm.trident.operation.BaseFilter;
import storm.trident.operation.TridentCollector;
import storm.trident.spout.IPartitionedTridentSpout;
import storm.trident.spout.ISpoutPartition;
import storm.trident.topology.TransactionAttempt;
import storm.trident.tuple.TridentTuple;

/** Two batches from two partitions, through the emitter's old methods. The second batch fails once. */
public class Batches {
    static class Offsets implements IPartitionedTridentSpout<Long, ISpoutPartition, Long> {
        public Coordinator<Long> getCoordinator(Map config, TopologyContext context) {
            return new Coordinator<Long>() {
                public Long getPartitionsForBatch() {
                    return 2L;
                }

                public boolean isReady(long batch) {
                    return batch <= 2;
                }

                public void close() {}
            };
        }

        public Emitter<Long, ISpoutPartition, Long> getEmitter(Map config, TopologyContext context) {
            return new Partitions();
        }

        public Map getComponentConfiguration() {
            return null;
        }

        public Fields getOutputFields() {
            return new Fields("record");
        }
    }

    static class Partitions implements IPartitionedTridentSpout.Emitter<Long, ISpoutPartition, Long> {
        public List<ISpoutPartition> getOrderedPartitions(Long count) {
            return Arrays.asList(() -> "a", () -> "b");
        }

        public Long emitPartitionBatchNew(
                TransactionAttempt batch, TridentCollector out, ISpoutPartition from, Long last) {
            long offset = last == null ? 0 : last + 1;
            out.emit(new Values(from.getId() + offset));
            return offset;
        }

        public void emitPartitionBatch(
                TransactionAttempt batch, TridentCollector out, ISpoutPartition from, Long offset) {
            out.emit(new Values(from.getId() + offset + " again"));
        }

        public void refreshPartitions(List<ISpoutPartition> partitions) {}

        public void close() {}
    }

    static class Check extends BaseFilter {
        public boolean isKeep(TridentTuple tuple) {
            System.out.println("GOT " + tuple);
            if (tuple.getString(0).equals("b1")) {
                throw new FailedException();
            }
            return true;
        }
    }

    public static void main(String[] args) {
        TridentTopology topology = new TridentTopology();
        topology.newStream("offsets", new Offsets()).each(new Fields("record"), new Check());
        new LocalCluster().submitTopology("batches", new Config(), topology.build());
    }
}
