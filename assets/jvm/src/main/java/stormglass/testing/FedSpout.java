package stormglass.testing;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.tuple.Values;
import stormglass.services.Services;
import stormglass.threads.SimulatedThread;

/** Stands in for a spout that a test feeds. The topology keeps the streams that the original declared. */
final class FedSpout implements ISpout, Serializable {
    private static final long serialVersionUID = 1;

    private transient Feed feed;
    private transient UnaryOperator<Object> intoWorker;
    private transient Feed.Share share;
    private transient SpoutOutputCollector collector;

    /** {@code copier} turns one of the test's objects into one of this worker's. */
    void attach(Feed rows, UnaryOperator<Object> copier) {
        feed = rows;
        intoWorker = copier;
    }

    @Override
    public void open(Map<String, Object> config, TopologyContext context, SpoutOutputCollector output) {
        collector = output;
        List<Integer> tasks = context.getComponentTasks(context.getThisComponentId());
        share = feed.shareOf(tasks.indexOf(context.getThisTaskId()), tasks.size());
        // So the engine learns when rows come, and need not wait out a long silence.
        Services services = Services.current();
        synchronized (services) {
            services.clients.add(new Services.Client(SimulatedThread.current().owner, share));
        }
    }

    @Override
    public void nextTuple() {
        Feed.Row row = share.take();
        if (row != null) {
            collector.emit(
                    row.stream(),
                    new Values(row.values().stream().map(intoWorker).toArray()),
                    row.number());
        }
    }

    @Override
    public void ack(Object id) {
        share.end((Long) id, true);
    }

    @Override
    public void fail(Object id) {
        share.end((Long) id, false);
    }

    @Override
    public void activate() {}

    @Override
    public void deactivate() {}

    @Override
    public void close() {}
}
