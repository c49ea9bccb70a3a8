package stormglass.host;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.storm.validation.ConfigValidation;

/**
 * Runs users' spouts, bolts and groupings for stormglass, which drives them over standard input and
 * output. A frame is a mark, the number of a {@link Channel}, a length and one {@link Wire} list.
 */
public final class Host {
    private static final int MARK = 0xF7;
    private static final DataOutputStream OUT =
            new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    private static final Map<Integer, Channel> CHANNELS = new ConcurrentHashMap<>();

    private Host() {}

    public static void main(String[] args) {
        DataInputStream in = new DataInputStream(new BufferedInputStream(System.in));
        System.setIn(InputStream.nullInputStream());
        System.setOut(new PrintStream(new TaskOutput(), true, StandardCharsets.UTF_8));
        Capture.standInForNimbus();
        // Storm logs a line when it first does this, which should not land in some task's log.
        ConfigValidation.getConfigClasses();
        try {
            while (true) {
                int kind = in.readUnsignedByte();
                int number = in.readInt();
                byte[] message = in.readNBytes(in.readInt());
                switch (kind) {
                    case 'C' -> CHANNELS.computeIfAbsent(number, Channel::start).offer(message);
                    case 'W' -> CHANNELS.get(number).sayWhere();
                    default -> {
                        Channel channel = CHANNELS.remove(number);
                        if (channel != null) {
                            channel.abandon();
                        }
                    }
                }
            }
        } catch (IOException ended) {
            // The user's own threads and shutdown hooks must not keep the JVM alive.
            Runtime.getRuntime().halt(0);
        }
    }

    static Channel channel(int number) {
        return CHANNELS.get(number);
    }

    static void send(int channel, List<Object> message, boolean flush) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            Wire.write(new DataOutputStream(bytes), message, 0);
            synchronized (OUT) {
                OUT.write(MARK);
                OUT.writeInt(channel);
                OUT.writeInt(bytes.size());
                bytes.writeTo(OUT);
                if (flush) {
                    OUT.flush();
                }
            }
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    /** What a task prints goes to its log, and anything else to standard error. */
    private static final class TaskOutput extends OutputStream {
        @Override
        public void write(int letter) {
            if (Thread.currentThread() instanceof Channel channel && channel.isTask()) {
                channel.print(letter);
            } else {
                System.err.write(letter);
            }
        }
    }
}
