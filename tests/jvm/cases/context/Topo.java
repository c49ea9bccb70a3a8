package cases.context;

import cases.Sink;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public class Topo {
    static class Feed extends BaseRichSpout {
        SpoutOutputCollector out;
        int next;

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void nextTuple() {
            if (next < 1) {
                out.emit(new Values(next), next++);
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    static class Probe extends BaseBasicBolt {
        Map<String, Object> conf;
        TopologyContext context;

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            this.conf = conf;
            this.context = context;
            if (context.getExecutorData("tasks") == null) {
                context.setExecutorData("tasks", new TreeSet<Integer>());
            }
            ((Set<Integer>) context.getExecutorData("tasks")).add(context.getThisTaskId());
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            Map<String, Callable<Object>> probes = new LinkedHashMap<>();
            probes.put("storm.id", () -> context.getStormId().equals(conf.get("storm.id")));
            probes.put("worker tasks", () -> new TreeSet<>(context.getThisWorkerTasks()));
            probes.put("executor data", () -> context.getExecutorData("tasks"));
            probes.put(
                    "sources",
                    () -> new TreeSet<>(context.getThisSources().keySet().stream()
                            .map(s -> s.get_componentId() + "/" + s.get_streamId())
                            .toList()));
            probes.put("targets", () -> new TreeSet<>(context.getThisTargets().keySet()));
            probes.put("streams", () -> new TreeSet<>(context.getThisStreams()));
            probes.put("components", () -> new TreeSet<>(context.getComponentIds()));
            probes.put("json", () -> context.toJSONString().contains("\"componentid\":\"probe\""));
            probes.put("anchors", () -> input.getMessageId().getAnchors().size());
            probes.put("own setting", () -> conf.get("shop.region"));
            probes.put("own timeout", () -> conf.get(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS));
            probes.put("own sample rate", () -> conf.get(Config.TOPOLOGY_STATS_SAMPLE_RATE));
            probes.put("own subprocess timeout", () -> conf.get(Config.TOPOLOGY_SUBPROCESS_TIMEOUT_SECS));
            probes.forEach((name, probe) -> out.emit(new Values(name + " = " + attempt(probe))));
        }

        static Object attempt(Callable<Object> probe) {
            try {
                return probe.call();
            } catch (Exception thrown) {
                return thrown.getClass().getSimpleName();
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Feed());
        builder.setBolt("probe", new Probe(), 1)
                .setNumTasks(2)
                .globalGrouping("feed")
                .addConfiguration("shop.region", "north")
                .addConfiguration(Config.TOPOLOGY_MESSAGE_TIMEOUT_SECS, 7)
                .addConfiguration(Config.TOPOLOGY_STATS_SAMPLE_RATE, 0.5)
                .addConfiguration(Config.TOPOLOGY_SUBPROCESS_TIMEOUT_SECS, 45);
        builder.setBolt("sink", new Sink()).shuffleGrouping("probe");
        StormSubmitter.submitTopology("context", new Config(), builder.createTopology());
    }
}
