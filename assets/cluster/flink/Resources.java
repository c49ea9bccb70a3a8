package stormglass.flink;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.flink.util.FileUtils;

/** The stormglass binary and the components' files, unpacked once for a job in each JVM. */
final class Resources {
    /**
     * @param folder where they already are, for a job that never leaves the client; else null
     * @param binary the path of the binary, from the folder
     * @param platform what the binary was built for
     * @param files the paths under {@code stormglass/resources/} in the job's jar
     */
    record Listing(String folder, String binary, String platform, List<String> files) {}

    private static Path unpacked;

    private Resources() {}

    static synchronized Path folder(BiConsumer<String, Runnable> atJobEnd) throws IOException {
        Listing listing = Plan.JOB.resources();
        if (listing.folder() != null) {
            return Path.of(listing.folder());
        }
        if (unpacked == null) {
            Path folder = Files.createTempDirectory("stormglass-job-");
            atJobEnd.accept(folder.toString(), () -> FileUtils.deleteDirectoryQuietly(folder.toFile()));
            for (String name : listing.files()) {
                Path file = folder.resolve(name);
                Files.createDirectories(file.getParent());
                try (InputStream bytes = open("stormglass/resources/" + name)) {
                    Files.copy(bytes, file);
                }
            }
            // A jar keeps no permissions. If this fails, starting the binary says so.
            folder.resolve(listing.binary()).toFile().setExecutable(true);
            unpacked = folder;
        }
        return unpacked;
    }

    static InputStream open(String name) throws IOException {
        InputStream bytes = Resources.class.getClassLoader().getResourceAsStream(name);
        if (bytes == null) {
            throw new FileNotFoundException("the job's jar lacks " + name);
        }
        return bytes;
    }
}
