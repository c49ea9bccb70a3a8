package cases.hooksonfailure;

import cases.Numbers;
import cases.Stage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.storm.Config;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.info.BoltAckInfo;
import org.apache.storm.hooks.info.BoltFailInfo;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.hooks.info.SpoutFailInfo;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** The bolt fails its tuple once. A hook that the settings name notes what each task does, and the bolt tells it in the end. */
public class Topo extends Stage {
    static final Map<String, List<String>> NOTES = new ConcurrentHashMap<>();

    public static class Hook extends BaseTaskHook {
        final List<String> notes = new CopyOnWriteArrayList<>();

        public void prepare(Map<String, Object> conf, TopologyContext context) {
            NOTES.put(context.getThisComponentId(), notes);
        }

        public void emit(EmitInfo info) {
            if (!info.stream.startsWith("__")) {
                notes.add("emit " + info.values + " to " + info.outTasks);
            }
        }

        public void spoutFail(SpoutFailInfo info) {
            notes.add("fail " + info.messageId);
        }

        public void spoutAck(SpoutAckInfo info) {
            notes.add("ack " + info.messageId);
        }

        public void boltFail(BoltFailInfo info) {
            notes.add("fail by " + info.failingTaskId);
        }

        public void boltAck(BoltAckInfo info) {
            notes.add("ack by " + info.ackingTaskId);
        }
    }

    boolean hasFailed;

    protected void process(Tuple input) throws Exception {
        if (!hasFailed) {
            hasFailed = true;
            out.fail(input);
            return;
        }
        out.ack(input);
        Thread.sleep(1000);
        out.emit(new Values("it " + NOTES.get("it")));
        out.emit(new Values("feed " + NOTES.get("feed")));
    }

    public static void main(String[] args) throws Exception {
        Config config = new Config();
        config.put(Config.TOPOLOGY_AUTO_TASK_HOOKS, List.of(Hook.class.getName()));
        new Topo().submit(new Numbers(1), config);
    }
}
