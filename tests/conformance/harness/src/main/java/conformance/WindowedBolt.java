package conformance;

import java.util.List;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.windowing.TupleWindow;

/** A scenario's {@code window}, on the real system's own windowing. */
@SuppressWarnings("rawtypes")
final class WindowedBolt extends BaseWindowedBolt {
    private static final String KEY_PREFIX = "topology.bolts.";

    private final Section spec;
    private transient OutputCollector collector;

    WindowedBolt(Section spec) {
        this.spec = spec;
        Twins.window(spec.get("script", ""));
        Section window = spec.section("window").allowOnly("length", "slide", "timestamp", "lag", "late_stream");
        setExtent(window, "length", "window.length");
        setExtent(window, "slide", "window.sliding.interval");
        if (window.has("timestamp")) {
            withTimestampField(window.get("timestamp", ""));
            set("tuple.timestamp.max.lag.ms", window.millis("lag"));
        }
        if (window.has("late_stream")) {
            set("late.tuple.stream", window.get("late_stream", ""));
        }
    }

    @Override
    public void prepare(Map config, TopologyContext context, OutputCollector collector) {
        this.collector = collector;
    }

    @Override
    public void execute(TupleWindow window) {
        List<Object> values = Twins.window(spec.get("script", "")).apply(window.get());
        collector.emit(values);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        Topologies.declare(spec, declarer);
    }

    private void setExtent(Section window, String key, String setting) {
        Object extent = window.get(key, null);
        if (extent instanceof Integer) {
            set(setting + ".count", extent);
        } else if (extent != null) {
            set(setting + ".duration.ms", window.millis(key));
        }
    }

    private void set(String setting, Object value) {
        getComponentConfiguration().put(KEY_PREFIX + setting, value);
    }
}
