package stormglass.host;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/** What the collectors of spouts and bolts share. */
class Emitter {
    final Channel channel;
    private long calls;
    private int emitsInCall;

    Emitter(Channel channel) {
        this.channel = channel;
    }

    void beginCall() {
        calls++;
        emitsInCall = 0;
    }

    List<Integer> send(String stream, Integer task, List<Object> anchors, Object id, List<Object> values) {
        channel.say("emit", stream, task, anchors, id, new ArrayList<>(values));
        return channel.isCurrent() ? new Recipients(calls, emitsInCall++) : List.of();
    }

    public void reportError(Throwable error) {
        channel.say("error", Channel.describe(error));
    }

    public void flush() {}

    /** Hardly any code reads what emit returns, so stormglass is asked only if it does. */
    private final class Recipients extends AbstractList<Integer> {
        private final long call;
        private final int emit;
        private List<Integer> tasks;

        Recipients(long call, int emit) {
            this.call = call;
            this.emit = emit;
        }

        @Override
        public Integer get(int index) {
            return tasks().get(index);
        }

        @Override
        public int size() {
            return tasks().size();
        }

        private List<Integer> tasks() {
            if (tasks == null) {
                if (call != calls || !channel.isCurrent()) {
                    throw new IllegalStateException("stormglass tells an emit's recipients only during its call");
                }
                channel.send(true, "recipients", emit);
                try {
                    tasks = channel.take();
                } catch (IOException ended) {
                    throw new UncheckedIOException(ended);
                }
            }
            return tasks;
        }
    }
}
