package stormglass.translate;

import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;

/** A jar, or a folder of classes. */
final class OldJar {
    private static final Pattern SIGNATURE = Pattern.compile("META-INF/[^/]*\\.(SF|RSA|DSA|EC)|META-INF/INDEX\\.LIST");
    private static final Pattern WORD = Pattern.compile("\\S+");

    interface Content {
        byte[] read() throws IOException;
    }

    private final Path path;
    private final ZipFile zip;
    private final Set<String> files = new LinkedHashSet<>();

    OldJar(Path path) throws IOException {
        this.path = path;
        zip = Files.isDirectory(path) ? null : new ZipFile(path.toFile());
        if (zip != null) {
            zip.stream().forEach(entry -> files.add(entry.getName()));
            return;
        }
        try (Stream<Path> all = Files.walk(path)) {
            all.filter(Files::isRegularFile)
                    .forEach(file -> files.add(path.relativize(file).toString().replace(File.separatorChar, '/')));
        }
    }

    Set<String> files() {
        return files;
    }

    byte[] read(String file) {
        try (InputStream in =
                zip == null ? Files.newInputStream(path.resolve(file)) : zip.getInputStream(zip.getEntry(file))) {
            return in.readAllBytes();
        } catch (IOException error) {
            throw new UncheckedIOException("cannot read " + file + " in " + path, error);
        }
    }

    /** A manifest's {@code Class-Path} is relative to its jar, and the copy lies elsewhere. */
    byte[] readForCopy(String file) throws IOException {
        if (!file.equals(JarFile.MANIFEST_NAME)) {
            return read(file);
        }
        Manifest manifest = new Manifest(new ByteArrayInputStream(read(file)));
        manifest.getMainAttributes()
                .computeIfPresent(
                        Attributes.Name.CLASS_PATH,
                        (key, entries) -> WORD.matcher((String) entries)
                                .replaceAll(entry -> entry.group().matches("/.*|\\w+:.*")
                                        ? "$0"
                                        : java.util.regex.Matcher.quoteReplacement(
                                                        path.getParent().toUri().toString())
                                                + "$0"));
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        manifest.write(bytes);
        return bytes.toByteArray();
    }

    /** Storm refuses to start if it finds two {@code defaults.yaml}. */
    boolean isStormSetting(String file) {
        return Set.of("defaults.yaml", "log4j2.xml").contains(file)
                && Stream.of("backtype", "org/apache")
                        .anyMatch(root -> files.contains(root + "/storm/topology/TopologyBuilder.class"));
    }

    /** What would be untrue of a changed jar. */
    static boolean isSignature(String file) {
        return SIGNATURE.matcher(file).matches();
    }

    static void write(Path target, Map<String, Content> files) throws IOException {
        try (ZipOutputStream out = new ZipOutputStream(new BufferedOutputStream(Files.newOutputStream(target)))) {
            out.setLevel(Deflater.BEST_SPEED);
            for (Map.Entry<String, Content> file : files.entrySet()) {
                out.putNextEntry(new ZipEntry(file.getKey()));
                out.write(file.getValue().read());
            }
        }
    }
}
