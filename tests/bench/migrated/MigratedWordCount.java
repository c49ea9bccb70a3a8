package wordcount;

import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAccumulator;
import org.apache.flink.api.common.functions.RichFilterFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * Times the job that {@code migrate} wrote, as FlinkWordCount times its own: TUPLES. It runs twice,
 * and prints the second run's tuples, sum of counts, and seconds from its first sentence to its last tuple.
 */
public final class MigratedWordCount {
    private static final AtomicLong TUPLES = new AtomicLong();
    private static final AtomicLong SUM = new AtomicLong();
    private static final LongAccumulator BEGAN = new LongAccumulator(Math::min, Long.MAX_VALUE);
    private static final LongAccumulator ENDED = new LongAccumulator(Math::max, Long.MIN_VALUE);

    private MigratedWordCount() {}

    public static void main(String[] arguments) throws Exception {
        for (int run = 0; run < 2; run++) {
            TUPLES.set(0);
            SUM.set(0);
            BEGAN.reset();
            run(Long.parseLong(arguments[0]));
        }
        System.out.println(TUPLES + " " + SUM + " " + (ENDED.get() - BEGAN.get()) / 1e9);
        System.exit(0);
    }

    /** A Java spout never ends, so the job is cancelled once the sinks have all tuples. */
    private static void run(long tuples) throws Exception {
        StreamExecutionEnvironment env = WordCountJob.environment(Configuration.fromMap(Map.of(
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1")));
        DataStream<SourceRecord> source = WordCountJob.sources(env).source();
        source = source.filter(new Start()).setParallelism(source.getParallelism());
        WordCountJob.process(new WordCountJob.Sources(source))
                .sink()
                .filter(new Sink())
                .setParallelism(2);
        var job = env.executeAsync();
        var result = job.getJobExecutionResult();
        while (TUPLES.get() < tuples && !result.isDone()) {
            Thread.sleep(20);
        }
        if (result.isDone()) {
            result.get();
        } else {
            job.cancel();
            result.exceptionally(cancelled -> null).get();
        }
    }

    private static final class Start extends RichFilterFunction<SourceRecord> {
        private static final long serialVersionUID = 1;
        private boolean hasBegun;

        @Override
        public boolean filter(SourceRecord record) {
            if (!hasBegun) {
                hasBegun = true;
                BEGAN.accumulate(System.nanoTime());
            }
            return true;
        }
    }

    /** It reports its totals at each checkpoint and at the end, and reads the clock now and then. */
    private static final class Sink extends RichFilterFunction<CountRecord> implements CheckpointedFunction {
        private static final long serialVersionUID = 1;
        private long tuples;
        private long sum;

        @Override
        public boolean filter(CountRecord counted) {
            sum += counted.count;
            if (++tuples % 1024 == 0) {
                ENDED.accumulate(System.nanoTime());
            }
            return false;
        }

        @Override
        public void snapshotState(FunctionSnapshotContext context) {
            close();
        }

        @Override
        public void initializeState(FunctionInitializationContext context) {}

        @Override
        public void close() {
            SUM.addAndGet(sum);
            TUPLES.addAndGet(tuples);
            sum = 0;
            tuples = 0;
        }
    }
}
