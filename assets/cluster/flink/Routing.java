package stormglass.flink;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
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
            case HASH -> withoutKeyedState(stream.keyBy(new TupleHash(key), Types.INT));
            case PARTIAL_KEY -> stream.partitionCustom(new LessUsedOfTwo(), new PartialKeySeed(key));
            case DIRECT -> stream.partitionCustom(new ByIndex(), new TargetIndex(firstTask));
        };
    }

    /** A bolt keeps its own state for all of its keys, so only the partitioning is wanted. */
    private static DataStream<Envelope> withoutKeyedState(DataStream<Envelope> keyed) {
        return new DataStream<>(keyed.getExecutionEnvironment(), keyed.getTransformation());
    }

    /** As on Storm, an array counts by its contents. */
    private static int hash(Object value) {
        return Arrays.deepHashCode(new Object[] {value}) - 31;
    }

    /** The hash that a Flink tuple of the key's values has, but for any number of them. */
    private record TupleHash(List<Integer> key) implements KeySelector<Envelope, Integer> {
        @Override
        public Integer getKey(Envelope tuple) {
            int combined = 0;
            for (int position : key) {
                combined = 31 * combined + hash(tuple.values[position]);
            }
            return combined;
        }
    }

    private record PartialKeySeed(List<Integer> key) implements KeySelector<Envelope, Integer> {
        @Override
        public Integer getKey(Envelope tuple) {
            ByteBuffer hashes = ByteBuffer.allocate(Integer.BYTES * key.size());
            key.forEach(position -> hashes.putInt(hash(tuple.values[position])));
            return Arrays.hashCode(hashes.array());
        }
    }

    private static final class LessUsedOfTwo implements Partitioner<Integer> {
        private static final long serialVersionUID = 1;
        private transient long[] sent;

        @Override
        public int partition(Integer seed, int subtasks) {
            if (sent == null) {
                sent = new long[subtasks];
            }
            Random random = new Random(seed);
            int first = random.nextInt(subtasks);
            int drawn = random.nextInt(subtasks);
            int second = drawn == first ? (drawn + 1) % subtasks : drawn;
            int chosen = sent[second] < sent[first] ? second : first;
            sent[chosen]++;
            return chosen;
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
