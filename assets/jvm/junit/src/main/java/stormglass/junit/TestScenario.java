package stormglass.junit;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Writes the scenario that runs a test method with this JVM's class path and settings. The debugger opens it too. */
final class TestScenario {
    private TestScenario() {}

    static Path write(Path folder, Class<?> type, String method, StormglassTest settings) throws IOException {
        Path options = writeOptions(folder);
        List<String> lines = new ArrayList<>(List.of(
                "runtimes: " + quoted(settings.runtime()),
                "topology:",
                "  junit: " + quoted(type.getName() + "#" + method),
                "  cwd: " + quoted(Path.of("").toAbsolutePath()),
                "  env: {JDK_JAVA_OPTIONS: " + quoted("\"@" + options + "\"") + "}"));
        if (!settings.isolated()) {
            lines.add("  statics: shared");
        }
        lines.add("  jars:");
        classPath(type).forEach(entry -> lines.add("    - " + quoted(entry)));
        return Files.write(folder.resolve("test.yaml"), lines);
    }

    /** Surefire starts its JVM with a jar that only points to the entries, and the console launcher has its own loader. */
    private static List<Path> classPath(Class<?> type) {
        Set<Path> entries = new LinkedHashSet<>();
        String listed = System.getProperty("surefire.test.class.path", System.getProperty("java.class.path"));
        if (type.getClassLoader() instanceof URLClassLoader loader) {
            for (URL url : loader.getURLs()) {
                entries.add(Path.of(URI.create(url.toString().replace(" ", "%20"))));
            }
        }
        for (String entry : listed.split(File.pathSeparator)) {
            entries.add(Path.of(entry).toAbsolutePath());
        }
        return entries.stream()
                .filter(it -> Files.isDirectory(it)
                        || Files.exists(it) && it.toString().endsWith(".jar"))
                .toList();
    }

    /** Tests with the same options name the same file, and so can share a JVM. */
    private static Path writeOptions(Path folder) throws IOException {
        List<String> lines =
                JvmOptions.forTests().stream().map(TestScenario::quoted).toList();
        Path shared = folder.resolveSibling("java-options-" + Integer.toHexString(lines.hashCode()) + ".txt");
        return Files.move(
                Files.write(folder.resolve("java-options.txt"), lines), shared, StandardCopyOption.ATOMIC_MOVE);
    }

    /** As both YAML and the {@code java} command's argument files read it. */
    private static String quoted(Object text) {
        String escaped = text.toString().replace("\\", "\\\\").replace("\"", "\\\"");
        return '"' + escaped.replace("\n", "\\n").replace("\r", "\\r") + '"';
    }
}
