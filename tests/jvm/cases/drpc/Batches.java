package cases.drpc;

import java.util.Map;
import org.apache.storm.Config;
import org.apache.storm.StormSubmitter;
import org.apache.storm.coordination.BatchOutputCollector;
import org.apache.storm.drpc.LinearDRPCTopologyBuilder;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBatchBolt;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

public class Batches {
    static class Count extends BaseBatchBolt<Object> {
        private BatchOutputCollector out;
        private Object id;
        private int count;

        public void prepare(Map<String, Object> config, TopologyContext context, BatchOutputCollector out, Object id) {
            this.out = out;
            this.id = id;
        }

        public void execute(Tuple input) {
            count++;
        }

        public void finishBatch() {
            out.emit(new Values(id, String.valueOf(count)));
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("id", "count"));
        }
    }

    public static void main(String[] args) throws Exception {
        LinearDRPCTopologyBuilder builder = new LinearDRPCTopologyBuilder("count");
        builder.addBolt(new Count(), 3);
        builder.addBolt(new Count(), 2).fieldsGrouping(new Fields("id"));
        StormSubmitter.submitTopology("batches", new Config(), builder.createRemoteTopology());
    }
}
