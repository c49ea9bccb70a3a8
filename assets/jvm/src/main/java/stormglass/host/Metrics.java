package stormglass.host;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.Meter;
import com.codahale.metrics.Snapshot;
import com.codahale.metrics.Timer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.storm.metric.api.IMetric;
import stormglass.threads.Scheduler;
import stormglass.values.Fields;

/** The metrics that one task has registered, old and new, for the state pane. */
@SuppressWarnings("deprecation")
final class Metrics {
    private static final long SECOND = 1_000_000_000;

    private final Scheduler clock;
    private final Map<String, Object> byName = new ConcurrentHashMap<>();
    private final List<Bucketed> bucketed = new CopyOnWriteArrayList<>();

    /** A metric of the old kind, which Storm reads and resets once a period. */
    private static final class Bucketed {
        IMetric metric;
        long period;
        long due;
        Object last;
    }

    Metrics(Scheduler clock) {
        this.clock = clock;
    }

    <T> T add(String name, T metric) {
        byName.put(name, metric);
        return metric;
    }

    void addBucketed(String name, IMetric metric, int seconds) {
        Bucketed added = add(name, new Bucketed());
        added.metric = metric;
        added.period = seconds * SECOND;
        added.due = clock.now() + added.period;
        bucketed.add(added);
    }

    /** Called before the task's next call, which no code can tell from Storm's timer. */
    void collectDue() {
        for (int index = 0; index < bucketed.size(); index++) {
            Bucketed each = bucketed.get(index);
            if (clock.now() >= each.due) {
                each.due += ((clock.now() - each.due) / each.period + 1) * each.period;
                each.last = each.metric.getValueAndReset();
            }
        }
    }

    Map<String, Object> values() {
        Map<String, Object> values = new HashMap<>();
        byName.forEach((name, metric) -> {
            try {
                values.put(name, valueOf(metric));
            } catch (RuntimeException | IllegalAccessException error) {
                values.put(name, "<" + error + ">");
            }
        });
        return values;
    }

    private static Object valueOf(Object metric) throws IllegalAccessException {
        if (metric instanceof Bucketed it) {
            Map<String, Object> parts = Fields.of(it.metric);
            parts.put("last period", it.last);
            return parts;
        } else if (metric instanceof Counter counter) {
            return counter.getCount();
        } else if (metric instanceof Meter meter) {
            return meter.getCount();
        } else if (metric instanceof Histogram histogram) {
            return summary(histogram.getCount(), histogram.getSnapshot(), "", 1);
        } else if (metric instanceof Timer timer) {
            return summary(timer.getCount(), timer.getSnapshot(), " ms", 1e6);
        }
        return ((Gauge<?>) metric).getValue();
    }

    private static Object summary(long count, Snapshot sample, String unit, double scale) {
        return Map.of(
                "count", count, "median" + unit, sample.getMedian() / scale, "max" + unit, sample.getMax() / scale);
    }
}
