package stormglass.host;

import java.util.List;
import org.apache.storm.spout.ISpout;
import org.apache.storm.spout.ISpoutOutputCollector;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;

/** One task of a spout. */
final class HostedSpout extends Emitter implements Channel.Hosted, ISpoutOutputCollector {
    private final ISpout spout;
    private volatile long pending;

    HostedSpout(Channel channel, ISpout spout) {
        super(channel);
        this.spout = spout;
    }

    @Override
    public Object call(String name, List<Object> arguments) {
        beginCall();
        switch (name) {
            case "open" -> {
                TopologyContext context = Contexts.forTask(Wire.as(arguments.get(0)));
                spout.open(context.getConf(), context, new SpoutOutputCollector(this));
            }
            case "activate" -> spout.activate();
            case "deactivate" -> spout.deactivate();
            case "next" -> spout.nextTuple();
            case "ack" -> {
                pending--;
                spout.ack(arguments.get(0));
            }
            case "fail" -> {
                pending--;
                spout.fail(arguments.get(0));
            }
            case "close" -> spout.close();
            default -> throw new IllegalArgumentException(name);
        }
        return null;
    }

    @Override
    public Object code() {
        return spout;
    }

    @Override
    public List<Integer> emit(String stream, List<Object> values, Object id) {
        return send(stream, null, List.of(), track(id), values);
    }

    @Override
    public void emitDirect(int task, String stream, List<Object> values, Object id) {
        send(stream, task, List.of(), track(id), values);
    }

    @Override
    public long getPendingCount() {
        return pending;
    }

    /** A spout may count on getting the very same id object back. */
    private Object track(Object id) {
        if (id == null) {
            return null;
        }
        pending++;
        return id instanceof String || id instanceof Integer || id instanceof Long ? id : Opaque.referenceTo(id);
    }
}
