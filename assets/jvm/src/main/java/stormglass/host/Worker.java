package stormglass.host;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.storm.Config;
import org.apache.storm.hooks.IWorkerHook;
import org.apache.storm.metrics2.StormMetricRegistry;
import org.apache.storm.task.WorkerTopologyContext;
import stormglass.load.Coverage;
import stormglass.submit.Submission;
import stormglass.threads.WorkerProcess;
import stormglass.values.Serializers;
import stormglass.values.Wire;

/** What the tasks of one Storm worker share, from its start to its death. */
final class Worker {
    final Run run;
    final WorkerProcess process;
    final Contexts contexts;
    final Serializers serializers;
    /** Whether there are other workers, to which values go through Kryo. */
    final boolean hasPeers;

    final StormMetricRegistry metrics = new StormMetricRegistry();
    final Map<String, Object> defaultResources = new ConcurrentHashMap<>();
    final Map<String, Object> userResources = new HashMap<>();
    final AtomicInteger openTasks = new AtomicInteger();

    private final Map<Object, Executor> executors = new HashMap<>();
    private final AtomicBoolean isStarting = new AtomicBoolean();
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final List<IWorkerHook> hooks = new ArrayList<>();

    Worker(Run run, WorkerProcess process, Map<String, Object> description) {
        this.run = run;
        this.process = process;
        contexts = new Contexts(this, description);
        serializers = new Serializers(contexts.serializerConfig(), process.loader);
        hasPeers = !run.settings.isFlink && !contexts.workerTasks.containsAll(contexts.owners.keySet());
    }

    Executor executorOf(Task task, Map<String, Object> description) {
        return executors.computeIfAbsent(description.get("executor"), index -> new Executor(this, task, description));
    }

    /** The first caller runs the worker hooks, and the others wait for that. */
    void start() throws ReflectiveOperationException {
        if (isStarting.getAndSet(true)) {
            started.join();
            return;
        }
        if (run.workers.lastingClasses() != null) {
            stormglass.jdk.Hooks.leaveSimulation(
                    "shares the static fields of a main method that opened a socket or started a process");
        }
        run.workers.renewSettings(contexts.config, Submission.TOPOLOGY);
        int threads = contexts.config.get(Config.TOPOLOGY_WORKER_SHARED_THREAD_POOL_SIZE) instanceof Number size
                ? size.intValue()
                : 4;
        defaultResources.put(WorkerTopologyContext.SHARED_EXECUTOR, Executors.newFixedThreadPool(threads));
        for (int build = 0; build < run.settings.builds.size() && !run.settings.isFlink; build++) {
            Submission rebuilt = run.workers.rebuilt(build);
            List<Object> imported = Wire.as(run.settings.builds.get(build).get("worker_hooks"));
            (rebuilt == null ? imported : rebuilt.workerHooks()).forEach(hook -> hooks.add(Serializers.thaw(hook)));
        }
        for (IWorkerHook hook : hooks) {
            contexts.startHook(hook);
        }
        started.complete(null);
    }

    void taskClosed() {
        if (openTasks.decrementAndGet() == 0) {
            hooks.forEach(IWorkerHook::shutdown);
            Coverage.save();
        }
    }
}
