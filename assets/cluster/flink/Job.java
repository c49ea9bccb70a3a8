package stormglass.flink;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.ExecutionConfig.ClosureCleanerLevel;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Builds the planned operators and edges in Flink. It decides nothing itself. */
public final class Job {
    private final StreamExecutionEnvironment environment;
    private final Map<String, SingleOutputStreamOperator<Envelope>> built = new HashMap<>();

    private Job(StreamExecutionEnvironment environment) {
        this.environment = environment;
    }

    /** The entry point for {@code flink run}. */
    public static void main(String[] arguments) throws Exception {
        build(StreamExecutionEnvironment::getExecutionEnvironment, new Configuration())
                .execute(Plan.JOB.name());
    }

    static StreamExecutionEnvironment build(
            Function<Configuration, StreamExecutionEnvironment> environment, Configuration overrides) {
        Configuration settings = new Configuration();
        // A restarted job would begin again with empty bolts, so by default it fails instead.
        settings.setString("restart-strategy.type", "none");
        settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
        settings.set(PipelineOptions.OBJECT_REUSE, true);
        settings.set(PipelineOptions.CLOSURE_CLEANER_LEVEL, ClosureCleanerLevel.NONE);
        settings.addAll(overrides);
        Job job = new Job(environment.apply(settings));
        // No spout or bolt has state that Flink could save: a checkpoint would only mislead.
        job.environment.getCheckpointConfig().disableCheckpointing();
        for (int at = 0; at < Plan.JOB.operators().size(); at++) {
            Plan.Operator operator = Plan.JOB.operators().get(at);
            var added = operator.spout() ? job.addSpout(at, operator) : job.addBolt(at, operator);
            job.built.put(operator.id(), added.setParallelism(operator.tasks()));
        }
        return job.environment;
    }

    private SingleOutputStreamOperator<Envelope> addSpout(int at, Plan.Operator spout) {
        return environment
                .fromSource(new SpoutSource(at), WatermarkStrategy.noWatermarks(), spout.id(), Envelope.TYPE)
                .setParallelism(spout.tasks())
                .transform(spout.id() + " streams", Envelope.TYPE, new SpoutStreams(at));
    }

    private SingleOutputStreamOperator<Envelope> addBolt(int at, Plan.Operator bolt) {
        DataStream<Envelope> united = null;
        for (Plan.Input input : bolt.inputs()) {
            DataStream<Envelope> routed = route(input, at);
            united = united == null ? routed : united.union(routed);
        }
        return united.transform(bolt.id(), Envelope.TYPE, new BoltOperator(at));
    }

    private DataStream<Envelope> route(Plan.Input input, int bolt) {
        Plan.Stream stream = Plan.JOB.streams().get(input.stream());
        SingleOutputStreamOperator<Envelope> sender = built.get(stream.component());
        DataStream<Envelope> tuples = sender.getSideOutput(Envelope.sideOutput(input.stream()));
        Plan.Operator receiver = Plan.JOB.operators().get(bolt);
        if (stream.direct()) {
            boolean direct = input.routing() == Routing.DIRECT;
            tuples = tuples.filter(
                            tuple -> direct && Plan.JOB.operators().get(bolt).hasTask(tuple.targetTask))
                    .name("addressed to " + receiver.id())
                    .setParallelism(sender.getParallelism());
        }
        return input.routing().apply(tuples, input.key(), receiver.firstTask());
    }
}
