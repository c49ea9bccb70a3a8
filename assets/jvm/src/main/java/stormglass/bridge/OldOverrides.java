package stormglass.bridge;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.coordination.BatchOutputCollector;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.LoadAwareCustomStreamGrouping;
import org.apache.storm.grouping.LoadMapping;
import org.apache.storm.hooks.IWorkerHook;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.MultiScheme;
import org.apache.storm.spout.Scheme;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.topology.IWindowedBolt;
import org.apache.storm.trident.operation.TridentCollector;
import org.apache.storm.trident.spout.IOpaquePartitionedTridentSpout;
import org.apache.storm.trident.spout.IPartitionedTridentSpout;
import org.apache.storm.trident.spout.ISpoutPartition;
import org.apache.storm.trident.topology.TransactionAttempt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;
import org.apache.storm.windowing.TimestampExtractor;

/**
 * The bodies of methods that Storm 2 calls and old classes lack. The first parameter is the instance. Its
 * type is either Storm's interface, or one from here with the old methods, which classes that have those are given.
 */
public final class OldOverrides {
    private OldOverrides() {}

    public interface ByteScheme extends Scheme {
        List<Object> deserialize(byte[] bytes);
    }

    public interface ByteMultiScheme extends MultiScheme {
        Iterable<List<Object>> deserialize(byte[] bytes);
    }

    public interface WorkerHook extends IWorkerHook {
        void start(Map<String, Object> config, WorkerTopologyContext context);
    }

    public interface OpaqueEmitter extends IOpaquePartitionedTridentSpout.Emitter<Object, ISpoutPartition, Object> {
        Object emitPartitionBatch(TransactionAttempt batch, TridentCollector out, ISpoutPartition from, Object last);
    }

    public interface Emitter extends IPartitionedTridentSpout.Emitter<Object, ISpoutPartition, Object> {
        Object emitPartitionBatchNew(TransactionAttempt batch, TridentCollector out, ISpoutPartition from, Object last);

        void emitPartitionBatch(TransactionAttempt batch, TridentCollector out, ISpoutPartition from, Object meta);
    }

    public static List<Object> deserialize(ByteScheme scheme, ByteBuffer bytes) {
        return scheme.deserialize(bytes == null ? null : Utils.toByteArray(bytes));
    }

    public static Iterable<List<Object>> deserialize(ByteMultiScheme scheme, ByteBuffer bytes) {
        return scheme.deserialize(bytes == null ? null : Utils.toByteArray(bytes));
    }

    public static void start(WorkerHook hook, Map<String, Object> config, WorkerTopologyContext context) {
        hook.start(config, context);
    }

    public static Map<ISpoutPartition, Object> emitBatchNew(
            OpaqueEmitter emitter,
            TransactionAttempt batch,
            TridentCollector out,
            Set<ISpoutPartition> partitions,
            Map<ISpoutPartition, Object> last) {
        Map<ISpoutPartition, Object> next = new HashMap<>();
        inOrder(partitions)
                .forEach(each -> next.put(each, emitter.emitPartitionBatch(batch, out, each, last.get(each))));
        return next;
    }

    public static Map<ISpoutPartition, Object> emitBatchNew(
            Emitter emitter,
            TransactionAttempt batch,
            TridentCollector out,
            Set<ISpoutPartition> partitions,
            Map<ISpoutPartition, Object> last) {
        Map<ISpoutPartition, Object> next = new HashMap<>();
        inOrder(partitions)
                .forEach(each -> next.put(each, emitter.emitPartitionBatchNew(batch, out, each, last.get(each))));
        return next;
    }

    private static List<ISpoutPartition> inOrder(Set<ISpoutPartition> partitions) {
        return partitions.stream()
                .sorted(java.util.Comparator.comparing(ISpoutPartition::getId))
                .toList();
    }

    public static void reEmitPartitionBatch(
            Emitter emitter, TransactionAttempt batch, TridentCollector out, ISpoutPartition from, Object meta) {
        emitter.emitPartitionBatch(batch, out, from, meta);
    }

    public static GlobalStreamId getSourceGlobalStreamId(Tuple tuple) {
        return OldMethods.getSourceGlobalStreamid(tuple);
    }

    public static TimestampExtractor getTimestampExtractor(IWindowedBolt bolt) {
        return null;
    }

    public static void refreshLoad(LoadAwareCustomStreamGrouping grouping, LoadMapping loads) {}

    // An old collector has no batches to flush.

    public static void flush(IOutputCollector collector) {}

    public static void flush(ISpoutOutputCollector collector) {}

    public static void flush(TridentCollector collector) {}

    public static void flush(BatchOutputCollector collector) {}
}
