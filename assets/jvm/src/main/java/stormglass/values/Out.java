package stormglass.values;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** A growing buffer for the engine. Numbers are big-endian. */
public final class Out {
    private ByteBuffer buffer = ByteBuffer.allocate(256);

    private ByteBuffer room(int bytes) {
        if (buffer.remaining() < bytes) {
            buffer = ByteBuffer.allocate(2 * buffer.position() + bytes).put(buffer.flip());
        }
        return buffer;
    }

    public Out tag(int tag) {
        room(1).put((byte) tag);
        return this;
    }

    public Out flag(boolean flag) {
        return tag(flag ? 1 : 0);
    }

    public Out integer(int number) {
        room(Integer.BYTES).putInt(number);
        return this;
    }

    public Out wide(long number) {
        room(Long.BYTES).putLong(number);
        return this;
    }

    public Out text(String text) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        room(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
        return this;
    }

    public Out raw(byte[] bytes) {
        room(bytes.length).put(bytes);
        return this;
    }

    public int size() {
        return buffer.position();
    }

    /** Empties this one into the other. */
    public void moveTo(Out other) {
        other.room(size()).put(buffer.flip());
        clear();
    }

    public void clear() {
        buffer = buffer.capacity() > 1 << 22 ? ByteBuffer.allocate(256) : buffer.clear();
    }

    /** What it holds, until it is next changed. */
    public ByteBuffer bytes() {
        return ByteBuffer.wrap(buffer.array(), 0, size());
    }
}
