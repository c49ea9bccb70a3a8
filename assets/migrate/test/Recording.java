package stormglass.flink;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** A run on Storm: what its spouts emitted, and what its sinks received. */
public final class Recording {
    static final JsonNode STORM = read();
    /** By sink. A MiniCluster's tasks run in this JVM. */
    private static final Map<String, Queue<List<Object>>> RECEIVED = new ConcurrentHashMap<>();

    private final Function<Configuration, StreamExecutionEnvironment> environment;
    private final BiConsumer<StreamExecutionEnvironment, Recording> job;
    private boolean hasRun;
    private Exception failure;

    /** {@code job} wires {@link #replay} to {@link #collect}. It runs once, when a test first needs it. */
    public Recording(
            Function<Configuration, StreamExecutionEnvironment> environment,
            BiConsumer<StreamExecutionEnvironment, Recording> job) {
        this.environment = environment;
        this.job = job;
    }

    private static JsonNode read() {
        try (InputStream json = Resources.open("storm-recording.json")) {
            return Values.JSON.readTree(json);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** For a MiniCluster on loopback, on which each row goes in once, as in the recording. */
    public static Configuration settings() {
        return Configuration.fromMap(Map.of(
                "jobmanager.bind-host",
                "localhost",
                "taskmanager.bind-host",
                "localhost",
                "taskmanager.host",
                "localhost",
                "rest.bind-address",
                "localhost",
                "pekko.ask.timeout",
                "60s",
                "taskmanager.memory.network.min",
                "256m",
                "taskmanager.memory.network.max",
                "256m",
                "restart-strategy.type",
                "none",
                "pipeline.auto-generate-uids",
                "false",
                "pipeline.global-job-parameters." + BoltOperator.RETRIES,
                "0"));
    }

    /** The recorded rows of a spout's stream, each from the subtask that emitted it. */
    public <T> DataStream<T> replay(StreamExecutionEnvironment env, Class<T> type) {
        String name = "recorded " + type.getSimpleName();
        return env.fromSource(new Replay<>(type), WatermarkStrategy.noWatermarks(), name, Types.POJO(type))
                .uid(name)
                .setParallelism(Plan.JOB
                        .operator(RecordClass.of(type).label.component())
                        .tasks());
    }

    /** Stands in for a sink, whose own code might write to a real system. */
    public <T> void collect(String sink, DataStream<T> input) {
        RECEIVED.put(sink, new ConcurrentLinkedQueue<>());
        input.filter(record -> {
                    Object[] values = RecordClass.of(record.getClass()).toTuple(record).values;
                    return !RECEIVED.get(sink).add(PlainValues.ofAll(Arrays.asList(values)));
                })
                .name("test of " + sink)
                .uid("test of " + sink)
                .setParallelism(Plan.JOB.operator(sink).tasks());
    }

    /** Whatever was the same under every schedule, on Storm and in the simulated Flink, must hold. */
    public void assertReceived(String sink) throws Exception {
        check(sink, STORM.get("sinks").get(sink).get("everywhere"));
    }

    /** The same for Storm alone, where the simulated Flink is known to differ. */
    public void assertReceivedAsOnStorm(String sink) throws Exception {
        check(sink, STORM.get("sinks").get(sink).get("onStorm"));
    }

    private synchronized void check(String sink, JsonNode expected) throws Exception {
        if (!hasRun) {
            hasRun = true;
            try {
                StreamExecutionEnvironment env = environment.apply(settings());
                job.accept(env, this);
                env.execute("recorded rows");
            } catch (Exception error) {
                failure = error;
            }
        }
        if (failure != null) {
            throw failure;
        }
        List<List<Object>> received = new ArrayList<>(RECEIVED.get(sink));
        List<String> problems = new SinkCheck(STORM.get("sinks").get(sink).get("rows"), received).against(expected);
        assertTrue(problems.isEmpty(), "`" + sink + "` differs from Storm:\n  " + String.join("\n  ", problems) + "\n");
    }
}
