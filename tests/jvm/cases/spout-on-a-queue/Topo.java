package cases.spoutonaqueue;

import cases.Probe;
import cases.Stage;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.storm.Config;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.Utils;

/** A client's thread brings a record every 2 s. The spout waits for the next with {@code take}, or mended, polls. */
public class Topo extends Stage {
    static class Records extends BaseRichSpout {
        final boolean mended;
        final BlockingQueue<Integer> queue = new LinkedBlockingQueue<>();
        SpoutOutputCollector out;

        Records(boolean mended) {
            this.mended = mended;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
        }

        public void activate() {
            new Thread(() -> {
                        for (int n = 0; n < 4; n++) {
                            queue.add(n);
                            Utils.sleep(2000);
                        }
                    })
                    .start();
        }

        public void nextTuple() {
            try {
                Integer n = mended ? queue.poll(10, TimeUnit.MILLISECONDS) : queue.take();
                if (n != null) {
                    out.emit(new Values(n), n);
                }
            } catch (InterruptedException killed) {
                Thread.currentThread().interrupt();
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    protected void process(Tuple input) throws Exception {
        finish(input, Probe.after(300, input.getValue(0)));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Records(args.length > 0), new Config());
    }
}
