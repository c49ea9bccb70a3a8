package stormglass.testing;

import java.util.ArrayList;
import java.util.List;
import org.apache.storm.hooks.BaseTaskHook;
import org.apache.storm.hooks.info.BoltExecuteInfo;
import org.apache.storm.hooks.info.EmitInfo;
import org.apache.storm.hooks.info.SpoutAckInfo;
import org.apache.storm.hooks.info.SpoutFailInfo;
import org.apache.storm.spout.CheckpointSpout;
import org.apache.storm.tuple.Fields;

/** What all tasks of one component have received and emitted, for a test to look at. */
final class Traffic extends BaseTaskHook {
    record Received(Fields fields, List<Object> values) {}

    private record Emitted(String stream, List<Object> values) {}

    private final List<Received> received = new ArrayList<>();
    private final List<Emitted> emitted = new ArrayList<>();
    private long acked;
    private long failed;

    @Override
    public synchronized void boltExecute(BoltExecuteInfo info) {
        if (info.tuple.getSourceTask() >= 0 && !CheckpointSpout.isCheckpoint(info.tuple)) {
            received.add(new Received(info.tuple.getFields(), new ArrayList<>(info.tuple.getValues())));
        }
    }

    @Override
    public synchronized void emit(EmitInfo info) {
        emitted.add(new Emitted(info.stream, new ArrayList<>(info.values)));
    }

    @Override
    public synchronized void spoutAck(SpoutAckInfo info) {
        acked++;
    }

    @Override
    public synchronized void spoutFail(SpoutFailInfo info) {
        failed++;
    }

    synchronized List<Received> received() {
        return List.copyOf(received);
    }

    synchronized List<List<Object>> emitted(String stream) {
        return emitted.stream()
                .filter(it -> it.stream.equals(stream))
                .map(Emitted::values)
                .toList();
    }

    synchronized long ended(boolean isAcked) {
        return isAcked ? acked : failed;
    }
}
