package stormglass.host;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.trident.planner.ProcessorNode;
import org.apache.storm.trident.spout.TridentSpoutExecutor;
import org.apache.storm.trident.state.ITupleCollection;
import org.apache.storm.trident.topology.BatchInfo;
import org.apache.storm.trident.topology.TridentBoltExecutor;
import stormglass.submit.Operations;
import stormglass.threads.SimulatedThread;
import stormglass.threads.Stacks;
import stormglass.values.Fields;
import stormglass.values.PrivateFields;

/** Watches one of the bolts into which Trident groups its operations. Storm's rewritten code calls the static parts. */
public final class TridentTask {
    private final HostedBolt task;
    private final Object bolt;

    TridentTask(HostedBolt task, TridentBoltExecutor executor) {
        this.task = task;
        bolt = PrivateFields.get(executor, "bolt");
    }

    void emitted() {
        if (bolt instanceof TridentSpoutExecutor) {
            task.run.noteBatchData();
        }
    }

    void addState(Map<String, Object> shown) throws IllegalAccessException {
        if (bolt instanceof TridentSpoutExecutor) {
            shown.putAll(Fields.of(Operations.spoutOf(bolt)));
        }
        for (ProcessorNode node : Operations.nodesOf(bolt)) {
            Map<String, Object> fields = Fields.of(Operations.codeOf(node));
            Object state = node.stateInfo == null ? null : task.context.getTaskData(node.stateInfo.id);
            // Any other state might reach for its store.
            if (state instanceof ITupleCollection rows
                    && state.getClass().getName().startsWith("org.apache.storm.trident.testing.")) {
                Map<Object, Object> entries = new LinkedHashMap<>();
                rows.getTuples()
                        .forEachRemaining(row -> entries.put(row.subList(0, row.size() - 1), row.get(row.size() - 1)));
                shown.put("(" + node.stateInfo.id + ")", entries);
            }
            if (!fields.isEmpty()) {
                shown.put(Operations.nameOf(node), fields);
            }
        }
    }

    /** Storm keeps no word of why it fails a batch, unless the exception asks for that. */
    public static void failsBatch(Object batch, Exception cause) {
        SimulatedThread self = SimulatedThread.current();
        Task task = self != null && self.listener() instanceof Run run ? run.task(self.owner) : null;
        if (task != null && !PrivateFields.<Boolean>get(batch, "failed")) {
            Object id = PrivateFields.<BatchInfo>get(batch, "info").batchId.getId();
            String reason = cause != null
                    ? Stacks.describe(cause)
                    : "it got " + PrivateFields.get(batch, "receivedTuples") + " of its "
                            + PrivateFields.get(batch, "expectedTupleCount") + " tuples";
            task.say(out -> out.tag('B').text("batch " + id + ": " + reason));
        }
    }

    /**
     * How many tuples of a batch went to each task. Asking an emit for its receivers costs a step of the
     * engine, so that is put off until the batch ends.
     */
    @SuppressWarnings("serial")
    public static final class Counts extends HashMap<Integer, Integer> {
        private final transient List<Sent> uncounted = new ArrayList<>();

        /** Returns the receivers that the caller must count itself. */
        public static Iterator<Integer> putOff(List<Integer> receivers, Map<Integer, Integer> counts) {
            if (receivers instanceof Sent sent && counts instanceof Counts own) {
                own.uncounted.add(sent);
                return Collections.emptyIterator();
            }
            return receivers.iterator();
        }

        @Override
        public Integer get(Object task) {
            uncounted.forEach(sent -> sent.forEach(receiver -> merge(receiver, 1, Integer::sum)));
            uncounted.clear();
            return super.get(task);
        }
    }
}
