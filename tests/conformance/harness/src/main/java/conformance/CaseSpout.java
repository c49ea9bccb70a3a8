package conformance;

import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;
import org.apache.storm.utils.Utils;

/** A scenario's spout: its {@code values}, one row a poll and sent again on failure, or its script's twin. */
@SuppressWarnings("rawtypes")
public class CaseSpout extends BaseRichSpout {
    /** Flink and JStorm poll without idling. */
    private static final long IDLE_MS = 10;

    private final String caseName;
    private final Section spout;
    private transient Journal journal;
    private transient TopologyContext context;
    private transient SpoutOutputCollector collector;
    private transient Deque<Row> waiting;
    private transient Map<Long, Row> pending;
    private transient long nextId;
    private transient long startedMs;

    private static final class Row {
        final Section row;
        int retriesLeft;
        long sentMs;

        Row(Object row, int retries) {
            this.row = new Section(row instanceof Map ? row : Collections.singletonMap("values", row));
            this.row.allowOnly("values", "stream", "time");
            retriesLeft = retries;
        }
    }

    public CaseSpout(String caseName, Section spout) {
        this.caseName = caseName;
        this.spout = spout;
        if (spout.has("script")) {
            Twins.spout(spout.get("script", ""));
        }
    }

    @Override
    public void open(Map config, TopologyContext context, SpoutOutputCollector collector) {
        this.context = context;
        this.collector = collector;
        // JStorm calls ack and fail from a second thread.
        waiting = new ConcurrentLinkedDeque<>();
        pending = new ConcurrentHashMap<>();
        List<Object> rows = spout.list("values");
        int tasks = context.getComponentTasks(context.getThisComponentId()).size();
        for (int n = context.getThisTaskIndex(); n < rows.size() * spout.get("repeat", 1); n += tasks) {
            waiting.add(new Row(rows.get(n % rows.size()), spout.get("retries", 3)));
        }
        journal = Journal.of(caseName);
    }

    @Override
    public void activate() {
        startedMs = Journal.nowMs();
        journal.activated(context);
    }

    @Override
    public void nextTuple() {
        long idBefore = nextId;
        try {
            if (spout.has("script")) {
                Twins.spout(spout.get("script", "")).accept(this);
            } else if (!waiting.isEmpty() && waiting.peek().row.millis("time") <= sinceStartMs()) {
                send(waiting.remove());
            }
        } catch (RuntimeException error) {
            journal.threw(context.getThisComponentId(), error);
        }
        if (pending.isEmpty() && isExhausted()) {
            journal.finished(context.getThisTaskId());
        }
        if (nextId == idBefore) {
            Utils.sleep(IDLE_MS);
        }
    }

    @Override
    public void ack(Object id) {
        pending.remove(id);
        journal.acked(context.getThisComponentId(), sinceStartMs());
    }

    @Override
    public void fail(Object id) {
        Row row = pending.get(id);
        journal.failed(context.getThisComponentId(), sinceStartMs(), Journal.nowMs() - row.sentMs);
        if (row.retriesLeft-- > 0) {
            waiting.addFirst(row);
        }
        pending.remove(id);
    }

    @Override
    public void declareOutputFields(OutputFieldsDeclarer declarer) {
        Topologies.declare(spout, declarer);
    }

    @Override
    public Map<String, Object> getComponentConfiguration() {
        return spout.section("config").toMap();
    }

    protected boolean isExhausted() {
        return !spout.has("script") && waiting.isEmpty();
    }

    int taskIndex() {
        return context.getThisTaskIndex();
    }

    void emitWithId(List<Object> values) {
        send(new Row(values, 0));
    }

    private void send(Row row) {
        Long id = nextId++;
        boolean reliable = spout.get("reliable", true);
        row.sentMs = Journal.nowMs();
        if (reliable) {
            pending.put(id, row);
        }
        journal.emitted(context.getThisComponentId());
        collector.emit(row.row.get("stream", "default"), row.row.list("values"), reliable ? id : null);
    }

    private long sinceStartMs() {
        return Journal.nowMs() - startedMs;
    }
}
