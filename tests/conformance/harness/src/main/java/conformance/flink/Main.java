package conformance.flink;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import conformance.Case;
import conformance.CaseSpout;
import conformance.Exit;
import conformance.Journal;
import conformance.ObservedBolt;
import conformance.Recording;
import conformance.Section;
import conformance.Topologies;
import java.lang.reflect.Field;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.client.JobExecutionException;
import org.apache.flink.runtime.minicluster.LocalFlinkMiniCluster;
import org.apache.flink.storm.api.FlinkLocalCluster;
import org.apache.flink.storm.api.FlinkTopology;
import org.apache.flink.storm.util.FiniteSpout;
import org.apache.flink.streaming.api.transformations.StreamTransformation;

/** Records the given case files on Flink's Storm layer, one job after another in one mini cluster. */
public final class Main {
    private static final int TASK_SLOTS = 8;

    private Main() {}

    public static void main(String[] files) {
        Exit.after(() -> {
            ObservedBolt.rethrow = true;
            String system = Recording.jarOf(FlinkTopology.class) + " on " + Recording.jarOf(StreamTransformation.class);
            FlinkLocalCluster cluster = start();
            for (Case source : Case.load("flink", files)) {
                source.save(system, run(source, cluster));
            }
            return null;
        });
    }

    private static FlinkLocalCluster start() {
        Configuration config = new Configuration();
        config.setInteger(TaskManagerOptions.NUM_TASK_SLOTS, TASK_SLOTS);
        config.setString(TaskManagerOptions.MANAGED_MEMORY_SIZE, "1m");
        LocalFlinkMiniCluster flink = new LocalFlinkMiniCluster(config, true);
        flink.start();
        return new FlinkLocalCluster(flink);
    }

    private static String run(Case source, FlinkLocalCluster cluster) throws Exception {
        restartNodeIds();
        FlinkTopology topology;
        try {
            topology = FlinkTopology.createTopology(Topologies.build(source, EndingSpout::new));
            String plan = topology.getExecutionEnvironment().getExecutionPlan();
            source.journal.note(
                    "nodes",
                    new Gson()
                            .fromJson(plan, JsonObject.class)
                            .getAsJsonArray("nodes")
                            .asList());
        } catch (RuntimeException refusal) {
            source.journal.note("refusal", Journal.describe(refusal));
            return "refused";
        }
        Map<String, Object> config = source.config();
        config.put(FlinkLocalCluster.SUBMIT_BLOCKING, true);
        try {
            cluster.submitTopology(source.name, config, topology);
            return "drained";
        } catch (JobExecutionException failure) {
            source.journal.note("failure", Journal.describe(failure));
            return "crashed";
        }
    }

    /** Node ids come from a static counter; each plan should be the one that a fresh JVM prints. */
    private static void restartNodeIds() throws ReflectiveOperationException {
        Field counter = StreamTransformation.class.getDeclaredField("idCounter");
        counter.setAccessible(true);
        counter.set(null, 0);
    }

    private static final class EndingSpout extends CaseSpout implements FiniteSpout {
        EndingSpout(String caseName, Section spout) {
            super(caseName, spout);
        }

        @Override
        public boolean reachedEnd() {
            return isExhausted();
        }
    }
}
