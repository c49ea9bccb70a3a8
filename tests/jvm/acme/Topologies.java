package acme;

import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.StormSubmitter;
import org.apache.storm.generated.StormTopology;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.topology.base.BaseWindowedBolt;
import org.apache.storm.trident.TridentTopology;
import org.apache.storm.trident.testing.FixedBatchSpout;
import org.apache.storm.tuple.Fields;

/** Submits the topology that its argument names. */
public final class Topologies {
    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            System.out.println("usage: Topologies NAME");
            return;
        }
        Config config = new Config();
        config.put("colour", "green");
        if (args.length > 1) {
            try (LocalCluster cluster = new LocalCluster()) {
                cluster.submitTopology(args[0], config, named(args[0]));
                Thread.sleep(600_000);
            }
        } else {
            StormSubmitter.submitTopologyWithProgressBar(args[0], config, named(args[0]));
        }
    }

    /** For Flux's topologySource. */
    public StormTopology getTopology(Map<String, Object> config) {
        return named("words");
    }

    @SuppressWarnings("unchecked")
    private static StormTopology named(String name) {
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("source", new Parts.Lines(new String[] {"my dog has fleas", "the dog ate my homework"}));
        switch (name) {
            case "words" -> {
                builder.setBolt("split", new Parts.Split(), 2).shuffleGrouping("source");
                builder.setBolt("it", new Parts.Count(), 2).setNumTasks(3).fieldsGrouping("split", new Fields("word"));
            }
            case "custom" -> {
                builder.setBolt("split", new Parts.Split()).shuffleGrouping("source");
                builder.setBolt("it", new Parts.Count(), 2).customGrouping("split", new Parts.ByLength());
            }
            case "objects" -> {
                builder.setBolt("wrap", new Parts.Act("wrap")).shuffleGrouping("source");
                builder.setBolt("it", new Parts.Act("unwrap"), 2).fieldsGrouping("wrap", new Fields("value"));
            }
            case "sliding" ->
                builder.setBolt(
                                "it",
                                new Parts.Sum().withWindow(BaseWindowedBolt.Count.of(3), BaseWindowedBolt.Count.of(2)))
                        .shuffleGrouping("source");
            case "event-time" ->
                builder.setBolt(
                                "it",
                                new Parts.Sum()
                                        .withTumblingWindow(BaseWindowedBolt.Duration.seconds(10))
                                        .withTimestampField("line"))
                        .shuffleGrouping("source");
            case "shell" -> builder.setBolt("it", new Parts.Shell()).shuffleGrouping("source");
            case "stateful" -> builder.setBolt("it", new Parts.Stateful()).shuffleGrouping("source");
            case "trident" -> {
                TridentTopology trident = new TridentTopology();
                trident.newStream("source", new FixedBatchSpout(new Fields("line"), 1))
                        .project(new Fields("line"));
                return trident.build();
            }
            default -> builder.setBolt("it", new Parts.Act(name)).shuffleGrouping("source");
        }
        builder.setBolt("sink", new Parts.Sink()).globalGrouping("it");
        return builder.createTopology();
    }
}
