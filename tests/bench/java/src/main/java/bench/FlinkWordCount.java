package bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * The word count on a MiniCluster: FILE REPEAT. It runs twice, to warm the JIT, and prints the
 * second run's tuples, sum of counts, and seconds from its first sentence to its last tuple.
 */
public final class FlinkWordCount {
    private static final AtomicLong TUPLES = new AtomicLong();
    private static final AtomicLong SUM = new AtomicLong();
    private static final LongAccumulator BEGAN = new LongAccumulator(Math::min, Long.MAX_VALUE);
    private static final LongAccumulator ENDED = new LongAccumulator(Math::max, Long.MIN_VALUE);
    private static volatile List<String> sentences;

    private FlinkWordCount() {}

    public static void main(String[] arguments) throws Exception {
        sentences = Files.readAllLines(Path.of(arguments[0]));
        long total = sentences.size() * Long.parseLong(arguments[1]);
        run(total);
        TUPLES.set(0);
        SUM.set(0);
        BEGAN.reset();
        run(total);
        System.out.println(TUPLES + " " + SUM + " " + (ENDED.get() - BEGAN.get()) / 1e9);
    }

    private static void run(long total) throws Exception {
        Configuration config = Configuration.fromMap(Map.of(
                "pipeline.object-reuse", "true",
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1"));
        StreamExecutionEnvironment flink = StreamExecutionEnvironment.createLocalEnvironment(2, config);
        flink.setBufferTimeout(-1);
        // Flink's own best: everything is chained except the exchange by word.
        flink.fromSequence(0, total - 1)
                .flatMap(new Split())
                .keyBy(word -> word.f0)
                .map(new Count())
                .map(new Sink());
        flink.execute();
    }

    private static final class Split implements FlatMapFunction<Long, Tuple2<String, Integer>> {
        private static final long serialVersionUID = 1;
        private final Tuple2<String, Integer> reused = Tuple2.of("", 1);
        private boolean hasBegun;

        @Override
        public void flatMap(Long row, Collector<Tuple2<String, Integer>> out) {
            if (!hasBegun) {
                hasBegun = true;
                BEGAN.accumulate(System.nanoTime());
            }
            for (String word : sentences.get((int) (row % sentences.size())).split(" ")) {
                reused.f0 = word;
                out.collect(reused);
            }
        }
    }

    /** A plain map is faster than keyed state, and is what the other contenders use. */
    private static final class Count extends RichMapFunction<Tuple2<String, Integer>, Tuple2<String, Integer>> {
        private static final long serialVersionUID = 1;
        private transient Map<String, int[]> counts;

        @Override
        public void open(OpenContext context) {
            counts = new HashMap<>();
        }

        @Override
        public Tuple2<String, Integer> map(Tuple2<String, Integer> word) {
            word.f1 = ++counts.computeIfAbsent(word.f0, unused -> new int[1])[0];
            return word;
        }
    }

    private static final class Sink extends RichMapFunction<Tuple2<String, Integer>, Boolean> {
        private static final long serialVersionUID = 1;
        private long tuples;
        private long sum;

        @Override
        public Boolean map(Tuple2<String, Integer> counted) {
            tuples++;
            sum += counted.f1;
            return true;
        }

        @Override
        public void close() {
            ENDED.accumulate(System.nanoTime());
            TUPLES.addAndGet(tuples);
            SUM.addAndGet(sum);
        }
    }
}
