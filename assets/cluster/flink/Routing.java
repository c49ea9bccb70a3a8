package stormglass.flink;

import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.functions.Partitioner;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.datastream.DataStream;

/** The partitioners that a plan names. */
enum Routing {
    REBALANCE,
    SHUFFLE,
    FORWARD,
    BROADCAST,
    GLOBAL,
    HASH,
    PARTIAL_KEY,
    DIRECT;

    DataStream<Envelope> apply(DataStream<Envelope> stream, List<Integer> key, int firstTask) {
        return switch (this) {
            case REBALANCE -> stream.rebalance();
            case SHUFFLE -> stream.shuffle();
            case FORWARD -> stream.forward();
            case BROADCAST -> stream.broadcast();
            case GLOBAL -> stream.global();
            case HASH -> withoutKeyedState(stream.keyBy(new Key(key, false), Types.INT));
            case PARTIAL_KEY -> stream.partitionCustom(new Keys.LessUsedOfTwo(), new Key(key, true));
            case DIRECT -> stream.partitionCustom(new ByIndex(), new TargetIndex(firstTask));
        };
    }

    /** A bolt keeps its own state for all of its keys, so only the partitioning is wanted. */
    private static DataStream<Envelope> withoutKeyedState(DataStream<Envelope> keyed) {
        return new DataStream<>(keyed.getExecutionEnvironment(), keyed.getTransformation());
    }

    private record Key(List<Integer> positions, boolean isPartial) implements KeySelector<Envelope, Integer> {
        @Override
        public Integer getKey(Envelope tuple) {
            Object[] values = new Object[positions.size()];
            Arrays.setAll(values, at -> tuple.values[positions.get(at)]);
            return isPartial ? Keys.partialKey(values) : Keys.hash(values);
        }
    }

    private record TargetIndex(int firstTask) implements KeySelector<Envelope, Integer> {
        @Override
        public Integer getKey(Envelope tuple) {
            return tuple.targetTask - firstTask;
        }
    }

    private record ByIndex() implements Partitioner<Integer> {
        @Override
        public int partition(Integer index, int subtasks) {
            return index;
        }
    }
}
