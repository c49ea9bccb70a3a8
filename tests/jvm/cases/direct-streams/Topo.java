package cases.directstreams;

import cases.Numbers;
import cases.Sink;
import cases.Stage;
import java.util.List;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** Deals tuples to tasks of its choice, and says which tasks its ordinary emits reached. */
public class Topo extends Stage {
    static class Reader extends Stage {
        protected void process(Tuple input) {
            finish(input, input.getValue(0) + " on " + input.getSourceStreamId() + " at " + context.getThisTaskId());
        }
    }

    protected void process(Tuple input) {
        int n = input.getInteger(0);
        List<Integer> readers = context.getComponentTasks("reader");
        out.emitDirect(readers.get(n % readers.size()), "dealt", input, new Values(n));
        List<Integer> reached = out.emit("keyed", input, new Values(n));
        finish(input, n + " reached " + reached + " and " + out.emit("unread", input, new Values(n)));
    }

    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        super.declareOutputFields(declarer);
        declarer.declareStream("dealt", true, new Fields("n"));
        declarer.declareStream("keyed", new Fields("n"));
        declarer.declareStream("unread", new Fields("n"));
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Numbers(3));
        builder.setBolt("it", new Topo()).shuffleGrouping("feed");
        builder.setBolt("reader", new Reader(), 2)
                .setNumTasks(3)
                .directGrouping("it", "dealt")
                .fieldsGrouping("it", "keyed", new Fields("n"));
        builder.setBolt("sink", new Sink()).shuffleGrouping("it").shuffleGrouping("reader");
        StormSubmitter.submitTopology("case", new Config(), builder.createTopology());
    }
}
