package stormglass.host;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.grouping.LoadAwareCustomStreamGrouping;
import org.apache.storm.grouping.LoadMapping;
import stormglass.submit.Submission;
import stormglass.threads.SimulatedThread;
import stormglass.values.Serializers;
import stormglass.values.Wire;

/** One sending executor's instance of a custom grouping. */
final class HostedGrouping {
    private static final long LOAD_PERIOD = 1_000_000_000;
    private static final long LONGEST_BUILD = 3600_000_000_000L;

    final Worker worker;
    final SimulatedThread thread;
    private final Map<String, Object> description;
    private final List<Integer> targets;
    private CustomStreamGrouping code;
    private long nextLoad;

    HostedGrouping(Run run, Map<String, Object> description) {
        this.description = description;
        targets = Wire.as(description.get("targets"));
        worker = run.workers.get(description, -1);
        run.workers.finishBuilds(LONGEST_BUILD);
        thread = worker.process.newExecutor("grouping", (Integer) description.get("number"), run.workers.nextSeed());
        thread.mustNotBePreempted();
    }

    Object prepare() throws ReflectiveOperationException {
        worker.start();
        Submission rebuilt = worker.run.workers.rebuilt((Integer) description.get("build"));
        Object renewed = rebuilt == null ? null : rebuilt.grouping(description.get("place"));
        code = Serializers.thaw(renewed != null ? renewed : description.get("serialized"));
        GlobalStreamId stream =
                new GlobalStreamId((String) description.get("component"), (String) description.get("stream"));
        code.prepare(worker.contexts.forWorker(), stream, new ArrayList<>(targets));
        return null;
    }

    /** Reads the sender and the values. */
    Object choose(ByteBuffer in) {
        long now = worker.run.scheduler.now();
        if (code instanceof LoadAwareCustomStreamGrouping aware && now >= nextLoad) {
            Map<Integer, Double> loads = new HashMap<>();
            targets.forEach(task -> loads.put(task, 0.0));
            LoadMapping mapping = new LoadMapping();
            mapping.setLocal(loads);
            aware.refreshLoad(mapping);
            nextLoad = now + LOAD_PERIOD;
        }
        int sender = in.getInt();
        List<Object> values = Wire.readItems(in, opaque -> worker.run.handles.resolve(opaque, worker.serializers));
        return new ArrayList<>(code.chooseTasks(sender, values));
    }
}
