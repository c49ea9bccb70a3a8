package cases.declaredsettingonflink;

import cases.Numbers;
import cases.Sink;
import cases.Stage;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Tuple;

/** The bolt's unit is set where it is declared or, mended, for the topology too. */
public class Topo extends Stage {
    protected void process(Tuple input) {
        finish(input, conf.getOrDefault("unit", "none"));
    }

    public static void main(String[] args) throws Exception {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", new Numbers(1));
        builder.setBolt("it", new Topo()).shuffleGrouping("feed").addConfiguration("unit", "knots");
        builder.setBolt("sink", new Sink()).shuffleGrouping("it");
        Config config = new Config();
        if (args.length > 0) {
            config.put("unit", "knots");
        }
        StormSubmitter.submitTopology("case", config, builder.createTopology());
    }
}
