package conformance;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.CustomStreamGrouping;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.topology.BoltDeclarer;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.SpoutDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;

/** Builds the real topology that a case describes. */
public final class Topologies {
    private Topologies() {}

    public static TopologyBuilder build(Case source, BiFunction<String, Section, IRichSpout> newSpout) {
        TopologyBuilder builder = new TopologyBuilder();
        Section spouts = source.scenario.section("spouts");
        for (String id : spouts.toMap().keySet()) {
            Section spout = spouts.section(id)
                    .allowOnly(
                            "parallelism",
                            "tasks",
                            "config",
                            "fields",
                            "streams",
                            "values",
                            "repeat",
                            "reliable",
                            "retries",
                            "script",
                            "state");
            SpoutDeclarer declarer = builder.setSpout(id, newSpout.apply(source.name, spout), hint(spout));
            if (spout.has("tasks")) {
                declarer.setNumTasks(spout.get("tasks", 1));
            }
        }
        Section bolts = source.scenario.section("bolts");
        for (String id : bolts.toMap().keySet()) {
            Section bolt = bolts.section(id)
                    .allowOnly(
                            "parallelism",
                            "tasks",
                            "config",
                            "fields",
                            "streams",
                            "inputs",
                            "latency",
                            "window",
                            "script",
                            "on_tick",
                            "state",
                            "acking",
                            "use",
                            "with");
            BoltDeclarer declarer = builder.setBolt(id, new ObservedBolt(source.name, bolt), hint(bolt));
            if (bolt.has("tasks")) {
                declarer.setNumTasks(bolt.get("tasks", 1));
            }
            for (Object input : bolt.list("inputs")) {
                Object longForm = input instanceof Map ? input : Collections.singletonMap("from", input);
                subscribe(declarer, new Section(longForm));
            }
        }
        return builder;
    }

    static void declare(Section component, OutputFieldsDeclarer declarer) {
        if (component.has("fields")) {
            declarer.declare(fields(component, "fields"));
        }
        Section streams = component.section("streams");
        streams.toMap().forEach((stream, shape) -> {
            if (shape instanceof List) {
                declarer.declareStream(stream, fields(streams, stream));
            } else {
                Section detail = new Section(shape).allowOnly("fields", "direct");
                declarer.declareStream(stream, detail.get("direct", false), fields(detail, "fields"));
            }
        });
    }

    private static Number hint(Section component) {
        return component.get("parallelism", 1);
    }

    private static Fields fields(Section section, String key) {
        return new Fields(section.<String>list(key));
    }

    private static void subscribe(BoltDeclarer bolt, Section input) {
        input.allowOnly("from", "stream", "grouping", "fields", "script");
        String from = input.get("from", "");
        String stream = input.get("stream", "default");
        String grouping = input.get("grouping", "shuffle");
        switch (grouping) {
            case "shuffle":
                bolt.shuffleGrouping(from, stream);
                break;
            case "fields":
                bolt.fieldsGrouping(from, stream, fields(input, "fields"));
                break;
            case "all":
                bolt.allGrouping(from, stream);
                break;
            case "global":
                bolt.globalGrouping(from, stream);
                break;
            case "none":
                bolt.noneGrouping(from, stream);
                break;
            case "direct":
                bolt.directGrouping(from, stream);
                break;
            case "local_or_shuffle":
                bolt.localOrShuffleGrouping(from, stream);
                break;
            case "partial_key":
                bolt.partialKeyGrouping(from, stream, fields(input, "fields"));
                break;
            case "custom":
                bolt.customGrouping(from, stream, new ScriptedGrouping(input.get("script", "")));
                break;
            default:
                throw new BadCase("unknown grouping " + grouping);
        }
    }

    private static final class ScriptedGrouping implements CustomStreamGrouping {
        private final String script;
        private List<Integer> tasks;

        ScriptedGrouping(String script) {
            this.script = script;
            Twins.grouping(script);
        }

        @Override
        public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targets) {
            tasks = new ArrayList<>(targets);
            Collections.sort(tasks);
        }

        @Override
        public List<Integer> chooseTasks(int sender, List<Object> values) {
            return Twins.grouping(script).apply(values, tasks);
        }
    }
}
