package cases.hooksandlifecycle;

import cases.Sink;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.storm.Config;
import org.apache.storm.ICredentialsListener;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.GlobalStreamId;
import org.apache.storm.grouping.LoadAwareCustomStreamGrouping;
import org.apache.storm.grouping.LoadMapping;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.BaseWorkerHook;
import org.apache.storm.hooks.info.BoltAckInfo;
import org.apache.storm.hooks.info.BoltExecuteInfo;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.task.WorkerTopologyContext;
import org.apache.storm.task.WorkerUserContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

public class Topo {
    /** What has been called in this worker, in order, by whom. */
    static final Map<String, List<String>> CALLS = new ConcurrentSkipListMap<>();

    static void note(String who, String call) {
        CALLS.computeIfAbsent(who, unseen -> new CopyOnWriteArrayList<>()).add(call);
    }

    /** Sends one message at its start, and reports all calls when it is activated again. */
    static class Feed extends BaseRichSpout implements ICredentialsListener {
        SpoutOutputCollector out;
        int activations, handled;

        public void setCredentials(Map<String, String> credentials) {
            note("spout", "credentials");
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
            note("spout", "open");
        }

        public void activate() {
            note("spout", "activate");
            activations++;
        }

        public void deactivate() {
            note("spout", "deactivate");
        }

        public void ack(Object id) {
            note("spout", "ack");
        }

        public void nextTuple() {
            if (handled == activations) {
                return;
            }
            if (++handled == 1) {
                out.emit(new Values(1), 1);
            } else {
                CALLS.forEach((who, calls) -> out.emit("report", new Values(who + " = " + String.join(" ", calls))));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
            declarer.declareStream("report", new Fields("saw"));
        }
    }

    static class Work extends BaseBasicBolt {
        public void prepare(Map<String, Object> conf, TopologyContext context) {
            note("worker", "bolt-prepare");
            context.addTaskHook(new BaseTaskHook() {
                public void prepare(Map<String, Object> conf, TopologyContext context) {
                    note("task hook", "prepare");
                }

                public void emit(EmitInfo info) {
                    if (info.stream.equals("default")) {
                        note("task hook", "emit" + info.values);
                    }
                }

                public void boltAck(BoltAckInfo info) {
                    note("task hook", "ack");
                }

                public void boltExecute(BoltExecuteInfo info) {
                    if (info.tuple.getSourceComponent().equals("feed")) {
                        note("task hook", "executed");
                    }
                }
            });
        }

        public void execute(Tuple input, BasicOutputCollector out) {
            out.emit(new Values("done"));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("saw"));
        }
    }

    static class Started extends BaseWorkerHook {
        public void start(Map<String, Object> conf, WorkerUserContext context) {
            note("worker", "hook-start");
        }
    }

    static class ByLoad implements LoadAwareCustomStreamGrouping {
        List<Integer> targets;
        boolean refreshed;

        public void prepare(WorkerTopologyContext context, GlobalStreamId stream, List<Integer> targets) {
            this.targets = targets;
            note("grouping", "prepare");
        }

        public void refreshLoad(LoadMapping load) {
            if (!refreshed) {
                note("grouping", "refreshLoad");
            }
            refreshed = true;
        }

        public List<Integer> chooseTasks(int task, List<Object> values) {
            return targets;
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.addWorkerHook(new Started());
        builder.setSpout("feed", new Feed());
        builder.setBolt("work", new Work()).customGrouping("feed", new ByLoad());
        builder.setBolt("sink", new Sink()).shuffleGrouping("work").shuffleGrouping("feed", "report");
        StormSubmitter.submitTopology("hooks-and-lifecycle", new Config(), builder.createTopology());
        // On real Storm, this does what the scenario's fault does.
        var nimbus = NimbusClient.getConfiguredClient(Utils.readStormConfig()).getClient();
        Utils.sleep(8000);
        nimbus.deactivate("hooks-and-lifecycle");
        Utils.sleep(3000);
        nimbus.activate("hooks-and-lifecycle");
    }
}
