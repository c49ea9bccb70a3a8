package stormglass.flink;

import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Chained to a spout's source, which cannot have side outputs of its own. */
final class SpoutStreams extends StormOperator {
    private static final long serialVersionUID = 1;

    SpoutStreams(int operator) {
        super(operator);
    }

    @Override
    public void processElement(StreamRecord<Envelope> record) {
        send(record.getValue());
    }
}
