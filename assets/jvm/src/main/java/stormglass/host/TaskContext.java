package stormglass.host;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.Meter;
import com.codahale.metrics.Timer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.storm.hooks.ITaskHook;
import org.apache.storm.metric.api.IMetric;
import org.apache.storm.task.TopologyContext;

/** Storm's own context, which also tells the task of its hooks and metrics, and refuses what Flink's layer does. */
@SuppressWarnings("deprecation")
final class TaskContext extends TopologyContext {
    private final Task task;
    private final boolean isRestricted;

    TaskContext(Task task, Contexts of, Map<String, Object> config) {
        super(
                of.topology,
                config,
                of.owners,
                of.tasks,
                of.fields,
                new ConcurrentHashMap<>(),
                of.stormId,
                of.codeFolder,
                of.pidFolder,
                task.id,
                of.port,
                of.workerTasks,
                task.worker.defaultResources,
                task.worker.userResources,
                task.executor.data,
                new HashMap<>(),
                task.executor.isPrepared,
                task.worker.metrics);
        this.task = task;
        isRestricted = of.isRestricted;
    }

    private void refuseOnFlink(String call) {
        if (isRestricted) {
            throw new UnsupportedOperationException("Flink's Storm layer does not support " + call);
        }
    }

    @Override
    public void addTaskHook(ITaskHook hook) {
        refuseOnFlink("task hooks");
        super.addTaskHook(hook);
        task.hasHooks = !task.run.settings.isFlink;
    }

    @Override
    public <T extends IMetric> T registerMetric(String name, T metric, int seconds) {
        refuseOnFlink("registering metrics");
        super.registerMetric(name, metric, seconds);
        task.metrics.addBucketed(name, metric, seconds);
        return metric;
    }

    @Override
    public Timer registerTimer(String name) {
        return task.metrics.add(name, super.registerTimer(name));
    }

    @Override
    public Histogram registerHistogram(String name) {
        return task.metrics.add(name, super.registerHistogram(name));
    }

    @Override
    public Meter registerMeter(String name) {
        return task.metrics.add(name, super.registerMeter(name));
    }

    @Override
    public Counter registerCounter(String name) {
        return task.metrics.add(name, super.registerCounter(name));
    }

    @Override
    public <T> Gauge<T> registerGauge(String name, Gauge<T> gauge) {
        return task.metrics.add(name, super.registerGauge(name, gauge));
    }
}
