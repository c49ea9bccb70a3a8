package stormglass.flink;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.apache.flink.api.common.functions.Partitioner;

/** Keys for Storm's groupings, of any values. As on Storm, an array counts by its contents. */
public final class Keys {
    private Keys() {}

    private static int hashOfOne(Object value) {
        return Arrays.deepHashCode(new Object[] {value}) - 31;
    }

    /** The hash that a Flink tuple of these values has. Unlike a key of Flink's, they may be null. */
    public static Integer hash(Object... values) {
        int combined = 0;
        for (Object value : values) {
            combined = 31 * combined + hashOfOne(value);
        }
        return combined;
    }

    /** The key for {@link LessUsedOfTwo}. */
    public static Integer partialKey(Object... values) {
        ByteBuffer hashes = ByteBuffer.allocate(Integer.BYTES * values.length);
        for (Object value : values) {
            hashes.putInt(hashOfOne(value));
        }
        return Arrays.hashCode(hashes.array());
    }

    /** Storm's partial key grouping. */
    public static final class LessUsedOfTwo implements Partitioner<Integer> {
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
}
