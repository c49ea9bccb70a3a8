package stormglass.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import stormglass.threads.Stacks.Refusal;
import stormglass.values.Serializers;
import stormglass.values.Wire;

/** Leaves what a test threw and printed where JUnit's JVM finds it. The other half is {@code StormglassExtension}. */
final class Results {
    private static final boolean ARE_WANTED = Boolean.getBoolean("stormglass.results");
    private static final int MOST_PRINTED = 1 << 16;

    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();

    private final String folder;

    Results(String folder) {
        this.folder = folder;
    }

    void print(int letter) {
        if (printed.size() < MOST_PRINTED) {
            printed.write(letter);
        }
    }

    /** {@code name} is a seed, or {@code start} for the pass that finds the graph. {@code thrown} may be null. */
    void save(String name, Throwable thrown) {
        try {
            if (ARE_WANTED && printed.size() > 0) {
                Files.write(Path.of(folder, name + ".out"), printed.toByteArray());
            }
            if (ARE_WANTED && thrown != null && !(thrown instanceof Refusal)) {
                Files.write(Path.of(folder, name + ".thrown"), Wire.bytesOf(Serializers.freeze(thrown)));
            }
        } catch (IOException unwritable) {
            // The engine's report has the failure's text all the same.
        }
    }
}
