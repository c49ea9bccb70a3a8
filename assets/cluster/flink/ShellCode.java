package stormglass.flink;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * A spout or a bolt that stormglass runs. Beyond plain multilang, values keep their types, a spout
 * is polled many times per request, each {@code sync} says whether more may come, and the
 * component's state can be saved.
 */
final class ShellCode implements Subtask.Code {
    /** How many polls or tuples share one round trip. */
    private static final int BATCH = 256;

    private static final int SYSTEM_TASK = -1;

    private Subtask subtask;
    private Shell shell;
    private boolean activated;
    private int unanswered;

    @Override
    public void open(Subtask subtask, byte[] saved) throws IOException, InterruptedException {
        this.subtask = subtask;
        shell = new Shell(subtask, subtask.resources());
        var context = Map.of("taskid", subtask.taskId, "task->component", Plan.JOB.taskToComponent());
        Map<String, Object> handshake = new HashMap<>(Map.of("conf", subtask.operator.config(), "context", context));
        handshake.put("flink", true);
        handshake.put("checkpoints", Plan.JOB.checkpoints() != null);
        // The state may be too large for a message.
        Path file = saved == null ? null : Files.write(Files.createTempFile("stormglass-state-", ".json"), saved);
        try {
            handshake.put("saved", file == null ? null : file.toAbsolutePath().toString());
            shell.write(handshake);
            shell.flush();
            shell.read();
        } finally {
            if (file != null) {
                Files.delete(file);
            }
        }
    }

    @Override
    public boolean poll() throws IOException, InterruptedException {
        shell.write(Map.of("command", activated ? "next" : "activate", "polls", BATCH));
        activated = true;
        return readUntilSync().get("more").booleanValue();
    }

    @Override
    public void ack(List<Object> messageIds) throws IOException, InterruptedException {
        shell.write(Map.of("command", "acks", "ids", messageIds));
        readUntilSync();
    }

    @Override
    public void execute(Envelope tuple, long id) throws IOException, InterruptedException {
        Plan.Stream stream = Plan.JOB.streams().get(tuple.stream);
        write(stream.component(), stream.id(), tuple.sourceTask, id, Arrays.asList(tuple.values));
        if (++unanswered == BATCH) {
            flush();
        }
    }

    @Override
    public void tick() throws IOException, InterruptedException {
        write("__system", "__tick", SYSTEM_TASK, Subtask.UNTRACKED, List.of(subtask.operator.tickSeconds()));
        flush();
    }

    @Override
    public boolean flush() throws IOException, InterruptedException {
        write("__system", "__heartbeat", SYSTEM_TASK, Subtask.UNTRACKED, List.of());
        return readUntilSync().get("more").booleanValue();
    }

    @Override
    public Subtask.Saved save() throws IOException, InterruptedException {
        if (subtask.operator.spout()) {
            shell.write(Map.of("command", "save"));
        } else {
            write("__system", "__save", SYSTEM_TASK, Subtask.UNTRACKED, List.of());
        }
        JsonNode saved = readUntilSync().get("saved");
        Set<Long> inputs = new HashSet<>();
        saved.path("tuples").forEach(tuple -> inputs.add(tuple.path("id").asLong(Subtask.UNTRACKED)));
        return new Subtask.Saved(saved.isNull() ? null : Values.JSON.writeValueAsBytes(saved), inputs);
    }

    private void write(String component, String stream, int task, long id, List<Object> values)
            throws IOException, InterruptedException {
        Object tuple = Values.encode(values);
        shell.write(
                id == Subtask.UNTRACKED
                        ? Map.of("comp", component, "stream", stream, "task", task, "tuple", tuple)
                        : Map.of("comp", component, "stream", stream, "task", task, "tuple", tuple, "id", id));
    }

    private JsonNode readUntilSync() throws IOException, InterruptedException {
        shell.flush();
        unanswered = 0;
        while (true) {
            JsonNode message = shell.read();
            JsonNode id = message.get("id");
            switch (message.get("command").textValue()) {
                case "sync" -> {
                    return message;
                }
                case "emit" -> {
                    int target = message.path("task").asInt(Envelope.ANY_TASK);
                    List<Object> values = Values.decodeList(message.get("tuple"));
                    boolean tracked = id != null || !message.path("anchors").isEmpty();
                    subtask.output.send(
                            subtask.envelope(message.get("stream").textValue(), target, tracked, values), id);
                }
                case "ack" -> subtask.output.ack(id.longValue());
                case "fail" -> subtask.output.fail(id.longValue());
                case "reset" -> subtask.output.resetTimeout(id.longValue());
                default -> subtask.log(message.path("msg").asText());
            }
        }
    }

    @Override
    public void close() {
        shell.close();
    }
}
