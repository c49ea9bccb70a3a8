package cases;

import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IRichSpout;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** A bolt with the one field {@code saw}. */
public abstract class Stage extends BaseRichBolt {
    protected transient Map<String, Object> conf;
    protected transient TopologyContext context;
    protected transient OutputCollector out;

    protected void start() {}

    protected abstract void process(Tuple input) throws Exception;

    /** Emits and acks, from any thread. */
    protected void finish(Tuple input, Object saw) {
        synchronized (out) {
            out.emit(input, new Values(saw));
            out.ack(input);
        }
    }

    /** Submits {@code feed}, this bolt as {@code it}, and {@code sink}, in a row. */
    public void submit(IRichSpout feed, Config config) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", feed);
        builder.setBolt("it", this).shuffleGrouping("feed");
        builder.setBolt("sink", new Sink()).shuffleGrouping("it");
        StormSubmitter.submitTopology("case", config, builder.createTopology());
    }

    public void prepare(Map<String, Object> conf, TopologyContext context, OutputCollector out) {
        this.conf = conf;
        this.context = context;
        this.out = out;
        start();
    }

    public void execute(Tuple input) {
        try {
            process(input);
        } catch (RuntimeException error) {
            throw error;
        } catch (Exception error) {
            throw new IllegalStateException(error);
        }
    }

    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        declarer.declare(new Fields("saw"));
    }
}
