package cases.lambdas;

import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Values;

/** Storm's lambda spout emits without message ids. Mended, the bolt fails nothing. */
public class Topo {
    public static void main(String[] args) throws Exception {
        boolean mended = args.length > 0;
        Queue<Integer> numbers = new ArrayDeque<>(List.of(1, 2, 3));
        TopologyBuilder builder = new TopologyBuilder();
        builder.setSpout("feed", numbers::poll);
        builder.setBolt(
                        "it",
                        (input, out) -> {
                            if (input.getInteger(0) == 2 && !mended) {
                                throw new FailedException();
                            }
                            out.emit(new Values(10 * input.getInteger(0)));
                        },
                        "tens")
                .shuffleGrouping("feed");
        builder.setBolt("sink", input -> System.out.println(input.getValues())).shuffleGrouping("it");
        StormSubmitter.submitTopology("case", new Config(), builder.createTopology());
    }
}
