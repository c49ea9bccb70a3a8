package stormglass.host;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.storm.task.IBolt;
import org.apache.storm.task.IOutputCollector;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.IWindowedBolt;
import org.apache.storm.topology.WindowedBoltExecutor;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;
import org.apache.storm.windowing.TupleWindowImpl;

/**
 * One task of a bolt. Storm's windows fire on the wall clock, so a windowed bolt is taken out of
 * its executor and given the windows of stormglass.
 */
final class HostedBolt extends Emitter implements Channel.Hosted, IOutputCollector {
    private final IBolt bolt;
    private final IWindowedBolt windowed;
    private TopologyContext context;
    private volatile List<Tuple> window = List.of();

    /** Carries what stormglass needs to know it again, so that neither side keeps a table. */
    private static final class Input extends TupleImpl {
        final Object lineage;

        Input(TopologyContext context, List<Object> parts) {
            super(context, Wire.as(parts.get(3)), (String) parts.get(0), (Integer) parts.get(2), (String) parts.get(1));
            lineage = parts.get(4);
        }
    }

    HostedBolt(Channel channel, IBolt bolt) {
        super(channel);
        this.bolt = bolt;
        windowed = bolt instanceof WindowedBoltExecutor ? (IWindowedBolt) Description.unwrap(bolt) : null;
    }

    @Override
    public Object call(String name, List<Object> arguments) {
        beginCall();
        switch (name) {
            case "open" -> {
                context = Contexts.forTask(Wire.as(arguments.get(0)));
                if (windowed != null) {
                    windowed.prepare(context.getConf(), context, new WindowCollector());
                    return windowed.getTimestampExtractor() != null;
                }
                bolt.prepare(context.getConf(), context, new OutputCollector(this));
            }
            case "execute" -> bolt.execute(input(arguments.get(0)));
            case "timestamp" -> {
                return windowed.getTimestampExtractor().extractTimestamp(input(arguments.get(0)));
            }
            case "window" -> executeWindow(arguments);
            case "close" -> {
                if (windowed != null) {
                    windowed.cleanup();
                } else {
                    bolt.cleanup();
                }
            }
            default -> throw new IllegalArgumentException(name);
        }
        return null;
    }

    /** The tuples, the positions of the new ones among them, the expired ones, start and end. */
    private void executeWindow(List<Object> parts) {
        window = inputs(parts.get(0));
        List<Tuple> added = new ArrayList<>();
        Wire.<List<Integer>>as(parts.get(1)).forEach(position -> added.add(window.get(position)));
        windowed.execute(new TupleWindowImpl(window, added, inputs(parts.get(2)), (Long) parts.get(3), (Long) parts.get(4)));
    }

    private Tuple input(Object parts) {
        return new Input(context, Wire.as(parts));
    }

    private List<Tuple> inputs(Object list) {
        return new ArrayList<>(Wire.<List<Object>>as(list).stream().map(this::input).toList());
    }

    @Override
    public Object code() {
        return Description.unwrap(bolt);
    }

    @Override
    public List<Integer> emit(String stream, Collection<Tuple> anchors, List<Object> values) {
        return send(stream, null, lineages(anchors), null, values);
    }

    @Override
    public void emitDirect(int task, String stream, Collection<Tuple> anchors, List<Object> values) {
        send(stream, task, lineages(anchors), null, values);
    }

    @Override
    public void ack(Tuple tuple) {
        tell("ack", tuple);
    }

    @Override
    public void fail(Tuple tuple) {
        tell("fail", tuple);
    }

    @Override
    public void resetTimeout(Tuple tuple) {
        tell("reset", tuple);
    }

    private void tell(String deed, Tuple tuple) {
        lineages(List.of(tuple)).forEach(lineage -> channel.say(deed, lineage));
    }

    /** A tuple that the bolt made itself belongs to no tree. */
    private static List<Object> lineages(Collection<Tuple> tuples) {
        List<Object> lineages = new ArrayList<>();
        for (Tuple tuple : tuples == null ? List.<Tuple>of() : tuples) {
            if (tuple instanceof Input input) {
                lineages.add(input.lineage);
            }
        }
        return lineages;
    }

    /** Anchors to the whole window whatever names no anchor. */
    private final class WindowCollector extends OutputCollector {
        WindowCollector() {
            super(HostedBolt.this);
        }

        @Override
        public List<Integer> emit(String stream, List<Object> values) {
            return emit(stream, window, values);
        }

        @Override
        public void emitDirect(int task, String stream, List<Object> values) {
            emitDirect(task, stream, window, values);
        }
    }
}
