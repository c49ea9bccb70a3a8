package stormglass.flink;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * A spout or a bolt that stormglass runs. Beyond plain multilang, values keep their types, a spout
 * is polled many times per request, and each {@code sync} says whether more may come.
 */
final class ShellCode implements Subtask.Code {
    /** How many polls or tuples share one round trip. */
    private static final int BATCH = 256;

    private static final int SYSTEM_TASK = -1;

    private final Subtask subtask;
    private final Shell shell;
    private boolean activated;
    private int unanswered;

    ShellCode(Subtask subtask, Path folder) throws InterruptedException {
        this.subtask = subtask;
        shell = new Shell(subtask, folder);
        var context = Map.of("taskid", subtask.taskId, "task->component", Plan.JOB.taskToComponent());
        shell.write(Map.of("flink", true, "conf", subtask.operator.config(), "context", context));
        shell.flush();
        shell.read();
    }

    @Override
    public boolean poll() throws IOException, InterruptedException {
        shell.write(Map.of("command", activated ? "next" : "activate", "polls", BATCH));
        activated = true;
        return readUntilSync();
    }

    @Override
    public void execute(Envelope tuple) throws IOException, InterruptedException {
        Plan.Stream stream = Plan.JOB.streams().get(tuple.stream);
        write(stream.component(), stream.id(), tuple.sourceTask, Arrays.asList(tuple.values));
        if (++unanswered == BATCH) {
            flush();
        }
    }

    @Override
    public void tick() throws IOException, InterruptedException {
        write("__system", "__tick", SYSTEM_TASK, List.of(subtask.operator.tickSeconds()));
        flush();
    }

    @Override
    public boolean flush() throws IOException, InterruptedException {
        write("__system", "__heartbeat", SYSTEM_TASK, List.of());
        unanswered = 0;
        return readUntilSync();
    }

    private void write(String component, String stream, int task, List<Object> values)
            throws IOException, InterruptedException {
        shell.write(Map.of("comp", component, "stream", stream, "task", task, "tuple", Values.encode(values)));
    }

    private boolean readUntilSync() throws IOException, InterruptedException {
        shell.flush();
        while (true) {
            JsonNode message = shell.read();
            switch (message.get("command").textValue()) {
                case "sync" -> {
                    return message.get("more").booleanValue();
                }
                case "emit" -> {
                    int target = message.path("task").asInt(Envelope.ANY_TASK);
                    List<Object> values = Values.decodeList(message.get("tuple"));
                    subtask.send(subtask.envelope(message.get("stream").textValue(), target, values));
                }
                default -> subtask.log(message.path("msg").asText());
            }
        }
    }

    @Override
    public void close() {
        shell.close();
    }
}
