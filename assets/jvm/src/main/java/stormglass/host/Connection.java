package stormglass.host;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import stormglass.values.Out;

/**
 * Frames to and from the engine, each a length and so many bytes. The channel does not block, since
 * an interrupt that user code leaves behind would close one that does.
 */
final class Connection {
    /** Waking a thread takes longer than most steps, so the next request is awaited this long without sleep. */
    private static final long LONGEST_SPIN = 200_000;

    /** On a busy machine a yield loses the core for long. The host then sleeps instead, for so many times as long. */
    private static final long SLEEP_AFTER_LOST_CORE = 10;

    private final SocketChannel channel;
    private final Selector selector = Selector.open();
    private final ByteBuffer received = ByteBuffer.allocateDirect(1 << 16).flip();
    private final ByteBuffer sending = ByteBuffer.allocateDirect(1 << 16);
    private long spinsAgainAt = System.nanoTime();

    Connection(SocketChannel channel) throws IOException {
        this.channel = channel;
        channel.configureBlocking(false);
    }

    ByteBuffer read() throws IOException {
        while (received.remaining() < Integer.BYTES) {
            receive();
        }
        byte[] frame = new byte[received.getInt()];
        for (int filled = 0; filled < frame.length; ) {
            if (!received.hasRemaining()) {
                receive();
            }
            int length = Math.min(received.remaining(), frame.length - filled);
            received.get(frame, filled, length);
            filled += length;
        }
        return ByteBuffer.wrap(frame);
    }

    private void receive() throws IOException {
        received.compact();
        int count;
        for (long began = System.nanoTime(); (count = channel.read(received)) == 0; ) {
            await(SelectionKey.OP_READ, began);
        }
        received.flip();
        if (count < 0) {
            throw new EOFException();
        }
    }

    /** Sends what {@code frame} holds, and empties it. */
    void write(Out frame) throws IOException {
        ByteBuffer rest = frame.bytes();
        sending.clear().putInt(rest.remaining());
        do {
            int length = Math.min(rest.remaining(), sending.remaining());
            sending.put(rest.array(), rest.position(), length).flip();
            rest.position(rest.position() + length);
            channel.write(sending);
            for (long began = sending.hasRemaining() ? System.nanoTime() : 0;
                    sending.hasRemaining();
                    channel.write(sending)) {
                await(SelectionKey.OP_WRITE, began);
            }
            sending.clear();
        } while (rest.hasRemaining());
        frame.clear();
    }

    private void await(int operation, long since) throws IOException {
        long now = System.nanoTime();
        if (now - since < LONGEST_SPIN && now - spinsAgainAt >= 0) {
            Thread.yield();
            long away = System.nanoTime() - now;
            spinsAgainAt = away > LONGEST_SPIN ? now + SLEEP_AFTER_LOST_CORE * away : now;
            return;
        }
        // While the channel is registered, each frame that comes costs the sender more.
        SelectionKey key = channel.register(selector, operation);
        Thread.interrupted();
        selector.select();
        key.cancel();
        selector.selectNow();
    }

    void close() {
        try {
            selector.close();
            channel.close();
        } catch (IOException closed) {
            // Nobody is left to tell.
        }
    }
}
