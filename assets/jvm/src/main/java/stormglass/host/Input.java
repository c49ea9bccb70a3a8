package stormglass.host;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.GeneralTopologyContext;
import org.apache.storm.tuple.MessageId;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.TupleImpl;
import stormglass.values.Out;

/** A tuple as a bolt gets it. It carries what the engine needs to know it again, so neither side keeps a table. */
final class Input extends TupleImpl {
    private static final MessageId UNANCHORED = MessageId.makeUnanchored();

    /** The engine's bytes: the tuple's id, a count, and so many pairs of a root and an edge. */
    private final byte[] lineage;
    /** The emit whose list it shares, while that is watched for changes. */
    Sent sent;

    boolean isSettled;
    /** Whether Storm keeps it until a checkpoint, and whether that is for its ack alone. */
    boolean isHeld;

    boolean isAckedByBolt;

    Input(
            GeneralTopologyContext context,
            List<Object> values,
            String component,
            int task,
            String stream,
            byte[] lineage) {
        super(context, values, component, task, stream, UNANCHORED);
        this.lineage = lineage;
    }

    static byte[] readLineage(ByteBuffer in) {
        byte[] lineage = new byte[Long.BYTES + Integer.BYTES + 2 * Long.BYTES * in.getInt(in.position() + Long.BYTES)];
        in.get(lineage);
        return lineage;
    }

    /** As an anchor, this shows where an emit came from without making it part of any tree. */
    Input untracked() {
        byte[] idAlone = java.util.Arrays.copyOf(lineage, Long.BYTES + Integer.BYTES);
        ByteBuffer.wrap(idAlone).putInt(Long.BYTES, 0);
        return new Input(
                getContext(), getValues(), getSourceComponent(), getSourceTask(), getSourceStreamId(), idAlone);
    }

    void writeTo(Out out) {
        out.raw(lineage);
    }

    /** A tuple that the bolt made itself belongs to no tree. */
    static void writeAll(Out out, Collection<Tuple> anchors) {
        if (anchors != null) {
            for (Tuple anchor : anchors) {
                if (anchor instanceof Input input) {
                    input.writeTo(out.flag(true));
                }
            }
        }
        out.flag(false);
    }

    @Override
    public MessageId getMessageId() {
        Map<Long, Long> edges = new HashMap<>();
        for (ByteBuffer in = ByteBuffer.wrap(lineage).position(Long.BYTES + Integer.BYTES); in.hasRemaining(); ) {
            edges.put(in.getLong(), in.getLong());
        }
        return MessageId.makeId(edges);
    }

    @Override
    public String toString() {
        return super.toString().replace(", id: {}, ", ", id: " + getMessageId() + ", ");
    }

    /** Storm's is the identity hash, which would differ from one JVM to the next. */
    @Override
    public int hashCode() {
        return Long.hashCode(ByteBuffer.wrap(lineage).getLong() * 0x9E3779B97F4A7C15L);
    }

    @Override
    public boolean equals(Object other) {
        return this == other;
    }
}
