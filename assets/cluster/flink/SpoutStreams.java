package stormglass.flink;

import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Chained to a spout's source, which cannot have side outputs of its own. */
final class SpoutStreams<O> extends StormOperator<Envelope, O> {
    private static final long serialVersionUID = 1;

    SpoutStreams(String component, Records records) {
        super(component, records);
    }

    @Override
    public void processElement(StreamRecord<Envelope> record) {
        send(record.getValue(), null);
    }
}
