package stormglass.junit;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.stream.Collectors;

/** A stormglass that runs one test after another in the same warm JVM. It ends with this one. The other half is serve.rs. */
final class TestServer {
    private static final String DONE = "\0";
    /** Tests that run at once have one each. */
    private static final Queue<TestServer> IDLE = new ConcurrentLinkedQueue<>();

    private final Process process;
    private final Writer requests;
    private final BufferedReader output;

    private TestServer(String binary) throws IOException {
        ProcessBuilder builder = new ProcessBuilder(binary, "serve-tests").redirectErrorStream(true);
        Path jdk = Path.of(System.getProperty("java.home"));
        if (Files.exists(jdk.resolve("bin/javac")) || Files.exists(jdk.resolve("bin/javac.exe"))) {
            builder.environment().put("JAVA_HOME", jdk.toString());
        }
        // These are not in a test's scenario, so that opening it in the debugger adds to no report.
        List<String> options = new ArrayList<>(JvmOptions.forCoverage());
        options.add("-Dstormglass.results=true");
        String quoted = options.stream().map(it -> '"' + it + '"').collect(Collectors.joining(" "));
        builder.environment().merge("JAVA_TOOL_OPTIONS", quoted, (own, added) -> own + " " + added);
        try {
            process = builder.start();
        } catch (IOException missing) {
            throw new IllegalStateException(
                    "cannot start `" + binary + "`: put stormglass on PATH, or give -Dstormglass.binary=FILE");
        }
        requests = process.outputWriter(StandardCharsets.UTF_8);
        output = process.inputReader(StandardCharsets.UTF_8);
    }

    /** Runs {@code stormglass test}, and returns what it printed. */
    static String test(String binary, List<String> arguments) throws IOException {
        TestServer idle = IDLE.poll();
        TestServer server = idle != null && idle.process.isAlive() ? idle : new TestServer(binary);
        // A read cannot be interrupted, as @Timeout needs.
        FutureTask<String> exchange = new FutureTask<>(() -> server.exchange(arguments));
        new Thread(exchange, "stormglass").start();
        try {
            String printed = exchange.get();
            IDLE.add(server);
            return printed;
        } catch (InterruptedException interrupted) {
            server.process.destroyForcibly();
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the test was interrupted", interrupted);
        } catch (ExecutionException broken) {
            throw new IOException("lost `" + binary + "`: run `stormglass install-junit` again", broken.getCause());
        }
    }

    private String exchange(List<String> arguments) throws IOException {
        requests.write(String.join("\t", arguments) + "\n");
        requests.flush();
        StringBuilder printed = new StringBuilder();
        for (String line = output.readLine(); line != null && !line.equals(DONE); line = output.readLine()) {
            printed.append(line).append('\n');
        }
        return printed.toString().strip();
    }
}
