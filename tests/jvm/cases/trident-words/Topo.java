package cases.tridentwords;

import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.topology.FailedException;
import org.apache.storm.trident.TridentState;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.operation.BaseFilter;
import org.apache.storm.trident.operation.builtin.Count;
import org.apache.storm.trident.operation.builtin.FilterNull;
import org.apache.storm.trident.operation.builtin.MapGet;
import org.apache.storm.trident.operation.builtin.Sum;
import org.apache.storm.trident.testing.FixedBatchSpout;
import org.apache.storm.trident.testing.MemoryMapState;
import org.apache.storm.trident.testing.Split;
import org.apache.storm.trident.tuple.TridentTuple;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

public class Topo {
    /** Fails one batch, after its counts have been written to the state. */
    static class FailOnce extends BaseFilter {
        boolean failed;

        public boolean isKeep(TridentTuple tuple) {
            System.out.println("GOT " + tuple.getValues());
            if (tuple.getString(0).equals("hail") && !failed) {
                failed = true;
                throw new FailedException("once");
            }
            return true;
        }
    }

    public static void main(String[] args) throws Exception {
        FixedBatchSpout lines = new FixedBatchSpout(
                new Fields("line"),
                2,
                new Values("rain wind"),
                new Values("rain"),
                new Values("hail rain"),
                new Values("wind rain"),
                new Values("fog rain"));
        TridentTopology topology = new TridentTopology();
        TridentState counts = topology.newStream("lines", lines)
                .each(new Fields("line"), new Split(), new Fields("word"))
                .groupBy(new Fields("word"))
                .persistentAggregate(new MemoryMapState.Factory(), new Count(), new Fields("count"))
                .parallelismHint(2);
        counts.newValuesStream().each(new Fields("word", "count"), new FailOnce());
        topology.newDRPCStream("count")
                .each(new Fields("args"), new Split(), new Fields("word"))
                .groupBy(new Fields("word"))
                .stateQuery(counts, new Fields("word"), new MapGet(), new Fields("count"))
                .each(new Fields("count"), new FilterNull())
                .aggregate(new Fields("count"), new Sum(), new Fields("sum"));
        StormSubmitter.submitTopology("words", new Config(), topology.build());
    }
}
