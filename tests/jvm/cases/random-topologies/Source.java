package cases.randomtopologies;

import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.tuple.Values;

/** Sends a few messages from each task, and once more whatever fails. */
class Source extends BaseRichSpout {
    record Id(int n, boolean isReplay) {}

    final int messages;
    final int perCall;
    final boolean hasIds;
    final int salt;
    final Queue<Id> waiting = new ArrayDeque<>();
    TopologyContext context;
    SpoutOutputCollector out;

    Source(SplittableRandom random) {
        messages = random.nextInt(2, 5);
        perCall = random.nextInt(1, 3);
        hasIds = random.nextInt(6) > 0;
        salt = random.nextInt();
    }

    public void open(Map<String, Object> conf, TopologyContext context, SpoutOutputCollector out) {
        this.context = context;
        this.out = out;
        IntStream.range(0, messages)
                .forEach(n -> waiting.add(new Id(n + messages * context.getThisTaskIndex(), false)));
    }

    public void nextTuple() {
        for (int left = perCall; left > 0 && !waiting.isEmpty(); left--) {
            Id id = waiting.poll();
            out.emit(id.n % 2 == 0 ? "default" : "odd", values(id, id.isReplay), hasIds ? id : null);
            if (!id.isReplay) {
                Topo.directReaders(context, id.n).forEach(task -> out.emitDirect(task, "direct", values(id, false)));
            }
        }
    }

    Values values(Id id, boolean isReplay) {
        return new Values(
                (isReplay ? Work.REPLAY : "") + context.getThisComponentId() + "." + id.n,
                id.n,
                Keys.of(salt + id.n),
                new Work.Parcel(true));
    }

    public void fail(Object id) {
        waiting.add(new Id(((Id) id).n, true));
    }

    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        Topo.declareStreams(declarer);
    }
}
