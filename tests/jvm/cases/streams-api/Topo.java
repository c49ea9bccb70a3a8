package cases.streamsapi;

import cases.Numbers;
import cases.Sink;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.streams.Pair;
import org.apache.storm.streams.StreamBuilder;
import org.apache.storm.streams.operations.mappers.ValueMapper;
import org.apache.storm.streams.windowing.TumblingWindows;
import org.apache.storm.topology.base.BaseWindowedBolt;

/** Storm's Streams API builds its own bolts around serializable lambdas. */
public class Topo {
    public static void main(String[] args) throws Exception {
        StreamBuilder builder = new StreamBuilder();
        builder.newStream(new Numbers(9), new ValueMapper<Integer>(0))
                .filter(n -> n > 0)
                .window(TumblingWindows.of(BaseWindowedBolt.Count.of(4)))
                .mapToPair(n -> Pair.of(n % 2 == 0 ? "even" : "odd", n))
                .reduceByKey(Integer::sum)
                .to(new Sink());
        StormSubmitter.submitTopology("case", new Config(), builder.build());
    }
}
