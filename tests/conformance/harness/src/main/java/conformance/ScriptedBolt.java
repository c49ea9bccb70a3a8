package conformance;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;

/** Runs a script's twin for each tuple, and gives it the calls that a script has. */
@SuppressWarnings("rawtypes")
final class ScriptedBolt extends BaseRichBolt {
    private final Section spec;
    final List<Tuple> held = new ArrayList<>();
    private final Map<Object, Integer> counts = new HashMap<>();
    transient Tuple input;
    transient Map config;
    transient TopologyContext context;
    transient OutputCollector collector;
    private transient boolean isAnswered;

    ScriptedBolt(Section spec) {
        this.spec = spec;
        Twins.bolt(script());
        Twins.bolt(spec.get("on_tick", ""));
    }

    static boolean isTick(Tuple tuple) {
        return "__tick".equals(tuple.getSourceStreamId());
    }

    @Override
    public void prepare(Map config, TopologyContext context, OutputCollector collector) {
        this.config = config;
        this.context = context;
        this.collector = collector;
    }

    @Override
    public void execute(Tuple tuple) {
        input = tuple;
        if (isTick(tuple)) {
            Twins.bolt(spec.get("on_tick", "")).accept(this);
            return;
        }
        isAnswered = false;
        Twins.bolt(script()).accept(this);
        if (!isAnswered && !spec.get("acking", "auto").equals("manual")) {
            collector.ack(tuple);
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        Topologies.declare(spec, declarer);
    }

    /** The input's field {@code v}. */
    Object v() {
        return input.getValueByField("v");
    }

    /** How often this task has been asked about the key, this time included. */
    int count(Object key) {
        return counts.merge(key, 1, Integer::sum);
    }

    int task(String component, int index) {
        List<Integer> tasks = new ArrayList<>(context.getComponentTasks(component));
        Collections.sort(tasks);
        return tasks.get(index);
    }

    void emit(Object... values) {
        emitOn("default", values);
    }

    void emitOn(String stream, Object... values) {
        collector.emit(stream, input, row(values));
    }

    void emitDirect(int task, String stream, Object... values) {
        collector.emitDirect(task, stream, input, row(values));
    }

    void ack(Tuple tuple) {
        isAnswered |= tuple == input;
        collector.ack(tuple);
    }

    void fail(Tuple tuple) {
        isAnswered |= tuple == input;
        collector.fail(tuple);
    }

    /** By reflection, because JStorm's collector has no such method. */
    void resetTimeout(Tuple tuple) {
        try {
            Method reset = OutputCollector.class.getMethod("resetTimeout", Tuple.class);
            reset.invoke(collector, tuple);
        } catch (ReflectiveOperationException error) {
            throw new BadCase("this system cannot reset a timeout: " + error);
        }
    }

    static List<Object> row(Object... values) {
        return new ArrayList<>(Arrays.asList(values));
    }

    private String script() {
        return spec.has("use")
                ? spec.get("use", "") + " " + spec.section("with").toMap()
                : spec.get("script", "");
    }
}
