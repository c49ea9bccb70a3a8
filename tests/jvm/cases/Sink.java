package cases;

import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Tuple;

/** Prints what it gets, which is all that can be seen of a run on real Storm. */
public class Sink extends BaseBasicBolt {
    public void execute(Tuple input, BasicOutputCollector out) {
        System.out.println("GOT " + input.getValues());
    }

    public void declareOutputFields(OutputFieldsDeclarer declarer) {}
}
