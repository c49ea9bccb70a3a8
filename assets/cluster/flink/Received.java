package stormglass.flink;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/** The tuples that one task received, as compressed lines of JSON, for the client to check. */
final class Received {
    private final ByteArrayOutputStream compressed = new ByteArrayOutputStream();
    private final OutputStream lines = new BufferedOutputStream(new GZIPOutputStream(compressed));

    Received() throws IOException {}

    /** False once the tuples no longer fit in the message that carries a job's result. */
    boolean isComplete() {
        return compressed.size() <= Plan.JOB.collectLimit();
    }

    void add(Envelope tuple) throws IOException {
        if (isComplete()) {
            Object values = Values.encode(Arrays.asList(tuple.values));
            lines.write(Values.JSON.writeValueAsBytes(List.of(tuple.stream, tuple.sourceTask, values)));
            lines.write('\n');
        }
    }

    byte[] finish() throws IOException {
        lines.close();
        return compressed.toByteArray();
    }

    static BufferedReader read(byte[] finished) throws IOException {
        GZIPInputStream bytes = new GZIPInputStream(new ByteArrayInputStream(finished));
        return new BufferedReader(new InputStreamReader(bytes, StandardCharsets.UTF_8));
    }
}
