package cases.localdeath;

import cases.Numbers;
import cases.Sink;
import cases.Stage;
import java.util.Map;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;
import org.apache.storm.windowing.TupleWindow;

/** Its worker dies while a call sleeps with a static lock, and while a window is open. */
public class Topo extends Stage {
    static final ReentrantLock LOCK = new ReentrantLock();
    static int calls;
    static int windows;

    static class Windows extends BaseWindowedBolt {
        public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {}

        public void execute(TupleWindow window) {
            windows++;
        }
    }

    protected void process(Tuple input) {
        LOCK.lock();
        try {
            Utils.sleep(4000);
            finish(input, "calls " + ++calls + ", windows " + windows);
        } finally {
            LOCK.unlock();
        }
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Numbers(1));
        builder.setBolt("it", new Topo()).shuffleGrouping("feed");
        builder.setBolt("windows", new Windows().withTumblingWindow(BaseWindowedBolt.Duration.seconds(2)))
                .shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("it");
        StormSubmitter.submitTopology("case", new Config(), builder.createTopology());
    }
}
