package stormglass.flink;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.node.MissingNode;

/** A {@code stormglass component} process, and the framing of Storm's multilang protocol. */
final class Shell {
    private static final byte[] END = "\nend\n".getBytes(StandardCharsets.UTF_8);
    private static final JsonNode END_OF_OUTPUT = MissingNode.getInstance();
    private static final int LAST_WORDS = 20;
    private static final long EXIT_SECONDS = 3;

    private final Subtask subtask;
    private final Process process;
    /** A thread reads into this, because cancelling a task cannot interrupt a read of a pipe. */
    private final BlockingQueue<JsonNode> messages = new ArrayBlockingQueue<>(1024);

    private final Deque<String> lastWords = new ArrayDeque<>();
    private final Thread reader;
    private final Thread errorReader;

    Shell(Subtask subtask, Path folder) {
        this.subtask = subtask;
        String binary = folder.resolve(Plan.JOB.resources().binary()).toString();
        var command = new ProcessBuilder(binary, "component", "--exec", "--", subtask.operator.id());
        try {
            process = command.directory(folder.toFile()).start();
        } catch (IOException error) {
            throw subtask.failure(cannotRun(), error);
        }
        reader = daemon(this::readMessages);
        errorReader = daemon(this::readErrors);
    }

    private static String cannotRun() {
        return "this TaskManager (%s %s) cannot run the stormglass binary in the job (%s): give --binary one that it can"
                .formatted(
                        System.getProperty("os.name"),
                        System.getProperty("os.arch"),
                        Plan.JOB.resources().platform());
    }

    private Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "stormglass task " + subtask.taskId);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void readMessages() {
        try (BufferedReader lines = process.inputReader(StandardCharsets.UTF_8)) {
            try {
                // stormglass writes each message on one line.
                for (String line; (line = lines.readLine()) != null; ) {
                    if (!line.equals("end")) {
                        messages.put(Values.JSON.readTree(line));
                    }
                }
            } catch (IOException error) {
                remember(error.toString());
            }
            messages.put(END_OF_OUTPUT);
        } catch (IOException | InterruptedException closing) {
            // The task is over, and nobody waits for a message.
        }
    }

    private void readErrors() {
        try (BufferedReader lines = process.errorReader(StandardCharsets.UTF_8)) {
            for (String line; (line = lines.readLine()) != null; ) {
                remember(line.replaceFirst("^error: ", ""));
            }
        } catch (IOException error) {
            remember(error.toString());
        }
    }

    private synchronized void remember(String line) {
        lastWords.addLast(line);
        if (lastWords.size() > LAST_WORDS) {
            lastWords.removeFirst();
        }
    }

    /** Queues a message, which is sent by the next {@link #flush}. */
    void write(Object message) throws InterruptedException {
        try {
            OutputStream input = process.getOutputStream();
            input.write(Values.JSON.writeValueAsBytes(message));
            input.write(END);
        } catch (IOException error) {
            throw died();
        }
    }

    void flush() throws InterruptedException {
        try {
            process.getOutputStream().flush();
        } catch (IOException error) {
            throw died();
        }
    }

    JsonNode read() throws InterruptedException {
        JsonNode message = messages.take();
        if (message == END_OF_OUTPUT) {
            throw died();
        }
        return message;
    }

    private Subtask.Failure died() throws InterruptedException {
        errorReader.join(TimeUnit.SECONDS.toMillis(EXIT_SECONDS));
        String exit =
                process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS) ? "exited with " + process.exitValue() : "fell silent";
        synchronized (this) {
            return subtask.failure(lastWords.isEmpty() ? "its process " + exit : String.join("\n", lastWords), null);
        }
    }

    /** The end of its input makes the process close its component and exit. */
    void close() {
        reader.interrupt();
        try {
            process.getOutputStream().close();
            process.waitFor(EXIT_SECONDS, TimeUnit.SECONDS);
        } catch (IOException alreadyGone) {
            // Nothing is left to tell.
        } catch (InterruptedException cancelled) {
            Thread.currentThread().interrupt();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
    }
}
