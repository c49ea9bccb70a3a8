package cases.drpc;

import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.LocalDRPC;
import org.apache.storm.StormSubmitter;
import org.apache.storm.drpc.LinearDRPCTopologyBuilder;
import org.apache.storm.generated.DRPCExecutionException;
import org.apache.storm.generated.DistributedRPC;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.FailedException;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;
import org.apache.storm.utils.DRPCClient;

/** With the argument {@code local} it uses a {@code LocalDRPC}, and otherwise the clients of a cluster. */
public class Topo {
    static class Reverse extends BaseBasicBolt {
        public void execute(Tuple input, BasicOutputCollector out) {
            String text = input.getString(1);
            if (text.equals("refuse")) {
                throw new FailedException("refused");
            }
            out.emit(new Values(
                    input.getValue(0), new StringBuilder(text).reverse().toString()));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("id", "result"));
        }
    }

    static String call(DistributedRPC.Iface client, String function, String args) throws Exception {
        try {
            return client.execute(function, args);
        } catch (DRPCExecutionException failed) {
            return failed.get_type().name();
        }
    }

    public static void main(String[] args) throws Exception {
        LinearDRPCTopologyBuilder builder = new LinearDRPCTopologyBuilder("reverse");
        builder.addBolt(new Reverse(), 2);
        LocalDRPC local = args.length > 0 ? new LocalDRPC() : null;
        StormSubmitter.submitTopology(
                "drpc",
                new Config(),
                local == null ? builder.createRemoteTopology() : builder.createLocalTopology(local));

        DistributedRPC.Iface client = local != null ? local : DRPCClient.getConfiguredClient(Map.of());
        String seen = call(client, "reverse", "pots") + " " + call(client, "reverse", "refuse") + " "
                + call(client, "nobody", "");
        call(client, "reverse", seen);
    }
}
