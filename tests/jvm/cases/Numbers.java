package cases;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

/** Emits {@code n} from 0 on, with itself as the message id, and again whatever fails. */
public class Numbers extends BaseRichSpout {
    private final Queue<Integer> waiting = new ArrayDeque<>();
    private SpoutOutputCollector out;

    public Numbers(int count) {
        for (int n = 0; n < count; n++) {
            waiting.add(n);
        }
    }

    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
        this.out = out;
    }

    public void nextTuple() {
        Integer n = waiting.poll();
        if (n != null) {
            out.emit(new Values(n), n);
        }
    }

    public void fail(Object n) {
        waiting.add((Integer) n);
    }

    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("n"));
    }
}
