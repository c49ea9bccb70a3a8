package conformance;

import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichBolt;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.WindowedBoltExecutor;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Writes a bolt's inputs and exceptions to the journal. */
@SuppressWarnings({"rawtypes", "unchecked"})
public final class ObservedBolt extends BaseRichBolt {
    /** Off where an exception would end the worker, which in a local cluster is this JVM and every other case. */
    public static volatile boolean rethrow;

    private final String caseName;
    private final Section spec;
    private final IRichBolt bolt;
    private transient TopologyContext context;
    private transient boolean isBroken;

    ObservedBolt(String caseName, Section spec) {
        this.caseName = caseName;
        this.spec = spec;
        bolt = spec.has("window") ? new WindowedBoltExecutor(new WindowedBolt(spec)) : new ScriptedBolt(spec);
    }

    @Override
    public void prepare(Map config, TopologyContext context, OutputCollector collector) {
        this.context = context;
        Journal.of(caseName).started(context);
        observe(() -> bolt.prepare(config, context, collector));
    }

    @Override
    public void execute(Tuple input) {
        if (!ScriptedBolt.isTick(input)) {
            // As in stormglass, a call's latency passes before anything of it shows.
            if (spec.has("latency")) {
                Utils.sleep(spec.millis("latency"));
            }
            Journal.of(caseName).received(context, input);
        }
        if (!isBroken) {
            observe(() -> bolt.execute(input));
        }
    }

    @Override
    public void cleanup() {
        if (!isBroken) {
            bolt.cleanup();
        }
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        bolt.declareOutputFields(declarer);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        Map<String, Object> config = spec.section("config").toMap();
        if (bolt.getComponentConfiguration() != null) {
            config.putAll(bolt.getComponentConfiguration());
        }
        return config;
    }

    private void observe(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException error) {
            isBroken = true;
            Journal.of(caseName).threw(context.getThisComponentId(), error);
            if (rethrow) {
                throw error;
            }
        }
    }
}
