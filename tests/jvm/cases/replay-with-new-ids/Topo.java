package cases.replaywithnewids;

import cases.Stage;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.stream.IntStream;
import org.apache.storm.Config;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** The bolt fails record 1 for ever, and each try has a new id object. Mended, the spout gives up after three. */
public class Topo extends Stage {
    record Ticket(int record, int tries) {
        @Override
        public boolean equals(Object other) {
            return other instanceof Ticket it && it.record == record;
        }

        @Override
        public int hashCode() {
            return record;
        }
    }

    static class Records extends BaseRichSpout {
        final int mostTries;
        final Queue<Ticket> waiting = new ArrayDeque<>();
        SpoutOutputCollector out;

        Records(int mostTries) {
            this.mostTries = mostTries;
        }

        public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
            this.out = out;
            IntStream.range(0, 3).forEach(record -> waiting.add(new Ticket(record, 1)));
        }

        public void nextTuple() {
            Ticket ticket = waiting.poll();
            if (ticket != null) {
                out.emit(new Values(ticket.record), ticket);
            }
        }

        public void fail(Object id) {
            Ticket ticket = (Ticket) id;
            if (ticket.tries < mostTries) {
                waiting.add(new Ticket(ticket.record, ticket.tries + 1));
            }
        }

        public void declareOutputFields(OutputFieldsDeclarer declarer) {
            declarer.declare(new Fields("n"));
        }
    }

    protected void process(Tuple input) {
        if (input.getInteger(0) == 1) {
            out.fail(input);
        } else {
            finish(input, input.getValue(0));
        }
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Records(args.length > 0 ? 3 : Integer.MAX_VALUE), new Config());
    }
}
