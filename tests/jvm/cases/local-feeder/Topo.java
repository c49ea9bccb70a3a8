package cases.localfeeder;

import cases.Sink;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.testing.FeederSpout;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Values;

public class Topo {
    public static void main(String[] args) throws Exception {
        FeederSpout feed = new FeederSpout(new Fields("n"));
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", feed);
        builder.setBolt("sink", new Sink()).shuffleGrouping("feed");
        try (LocalCluster cluster = new LocalCluster()) {
            cluster.submitTopology("feeder", new Config(), builder.createTopology());
            for (int n = 1; n <= 3; n++) {
                feed.feed(new Values(n));
            }
            Thread.sleep(5_000);
            feed.feed(new Values(4));
            Thread.sleep(5_000);
            if (args.length > 0) {
                throw new AssertionError(args[0]);
            }
            cluster.killTopology("feeder");
        }
    }
}
