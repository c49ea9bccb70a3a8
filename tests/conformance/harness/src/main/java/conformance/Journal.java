package conformance;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;

/** What the components of one running case saw. Local clusters keep every task in this JVM. */
public final class Journal {
    private static final Map<String, Journal> BY_CASE = new ConcurrentHashMap<>();
    /** A run has ended once its spouts are finished and nothing has moved for this long. */
    private static final long QUIET_MS = 3000;

    private final long untilMs;
    private final long timeoutMs;
    private final Map<String, Object> notes = new LinkedHashMap<>();
    private final Map<Integer, String> taskToComponent = new TreeMap<>();
    private final Set<List<Integer>> workers = new HashSet<>();
    private final Map<Thread, Set<Integer>> executors = new HashMap<>();
    private final Map<String, Messages> spouts = new TreeMap<>();
    private final Map<String, Map<String, Object>> channels = new TreeMap<>();
    private final Map<String, String> errors = new TreeMap<>();
    private final Set<Integer> startedTasks = new HashSet<>();
    private final Set<Integer> busySpoutTasks = new HashSet<>();
    private long firstActivationMs;
    private long lastEventMs;

    /** The fate of one spout's messages. Times count from the task's activation. */
    private static final class Messages {
        int emitted;
        int acked;
        int failed;
        int timed_out;
        long last_answer_ms;
    }

    Journal(String caseName, long untilMs, long timeoutMs) {
        this.untilMs = untilMs;
        this.timeoutMs = timeoutMs;
        BY_CASE.put(caseName, this);
    }

    static Journal of(String caseName) {
        return BY_CASE.get(caseName);
    }

    static long nowMs() {
        return System.nanoTime() / 1_000_000;
    }

    /** Adds something that only the cluster's driver can see. */
    public synchronized void note(String key, Object value) {
        notes.put(key, value);
    }

    synchronized void started(TopologyContext context) {
        taskToComponent.putAll(context.getTaskToComponent());
        workers.add(new ArrayList<>(new TreeSet<>(context.getThisWorkerTasks())));
        executors
                .computeIfAbsent(Thread.currentThread(), thread -> new TreeSet<>())
                .add(context.getThisTaskId());
        startedTasks.add(context.getThisTaskId());
        lastEventMs = nowMs();
    }

    synchronized void activated(TopologyContext context) {
        started(context);
        if (spouts.isEmpty()) {
            firstActivationMs = nowMs();
        }
        spouts.putIfAbsent(context.getThisComponentId(), new Messages());
        busySpoutTasks.add(context.getThisTaskId());
    }

    synchronized void finished(int spoutTask) {
        busySpoutTasks.remove(spoutTask);
    }

    synchronized void emitted(String spout) {
        if (accepts()) {
            spouts.get(spout).emitted++;
        }
    }

    synchronized void acked(String spout, long sinceStartMs) {
        if (accepts()) {
            spouts.get(spout).acked++;
            spouts.get(spout).last_answer_ms = sinceStartMs;
        }
    }

    /** Storm does not tell a spout why a message failed, so one older than the timeout counts as timed out. */
    synchronized void failed(String spout, long sinceStartMs, long ageMs) {
        if (accepts()) {
            spouts.get(spout).failed++;
            spouts.get(spout).timed_out += ageMs >= timeoutMs ? 1 : 0;
            spouts.get(spout).last_answer_ms = sinceStartMs;
        }
    }

    @SuppressWarnings("unchecked")
    synchronized void received(TopologyContext context, Tuple tuple) {
        if (!accepts()) {
            return;
        }
        Map<String, Object> channel = new LinkedHashMap<>();
        channel.put("bolt", context.getThisComponentId());
        channel.put("task", context.getThisTaskId());
        channel.put("component", tuple.getSourceComponent());
        channel.put("stream", tuple.getSourceStreamId());
        channel.put("source_task", tuple.getSourceTask());
        channel = channels.merge(channel.toString(), channel, (known, fresh) -> known);
        channel.putIfAbsent("tuples", new ArrayList<>());
        ((List<Object>) channel.get("tuples")).add(new ArrayList<>(tuple.getValues()));
    }

    synchronized void threw(String component, RuntimeException error) {
        if (accepts()) {
            errors.putIfAbsent(component, describe(error));
        }
    }

    /** The first line of the root cause. */
    public static String describe(Throwable error) {
        return error.getCause() == null ? error.toString().split("\n")[0] : describe(error.getCause());
    }

    /** How the run ended, or null while it is going. */
    public synchronized String status() {
        if (isPastUntil()) {
            return "until";
        }
        boolean allStarted = !spouts.isEmpty()
                && taskToComponent.entrySet().stream()
                        .allMatch(task -> task.getValue().startsWith("__") || startedTasks.contains(task.getKey()));
        if (!allStarted || nowMs() - lastEventMs < QUIET_MS) {
            return null;
        }
        if (!errors.isEmpty()) {
            return "error";
        }
        return untilMs == 0 && busySpoutTasks.isEmpty() ? "drained" : null;
    }

    synchronized Map<String, Object> observations() {
        Map<String, Object> all = new LinkedHashMap<>(notes);
        all.put("task_to_component", new TreeMap<>(taskToComponent));
        all.put("workers", sortedGroups(workers));
        all.put("executors", sortedGroups(executors.values()));
        all.put("spouts", spouts);
        all.put("errors", errors);
        all.put("channels", new ArrayList<>(channels.values()));
        return all;
    }

    private static List<Collection<Integer>> sortedGroups(Collection<? extends Collection<Integer>> groups) {
        return groups.stream()
                .filter(group -> !group.isEmpty())
                .sorted((a, b) -> a.iterator().next() - b.iterator().next())
                .collect(Collectors.toList());
    }

    private boolean isPastUntil() {
        return untilMs > 0 && !spouts.isEmpty() && nowMs() - firstActivationMs > untilMs;
    }

    private boolean accepts() {
        lastEventMs = nowMs();
        return !isPastUntil();
    }
}
