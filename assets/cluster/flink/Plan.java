package stormglass.flink;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * The job as stormglass planned it. Every JVM reads it from the job's jar.
 *
 * @param operators upstream first
 * @param config the topology's, with the Kryo registrations of all components
 * @param checkpoints null if delivery is at most once
 * @param untilMillis how long spouts run, or null for as long as they have tuples
 * @param settleMillis how long a Java bolt must be silent to count as finished
 * @param collectLimit the compressed bytes of received tuples that one subtask may report
 */
record Plan(
        String name,
        List<Operator> operators,
        List<Stream> streams,
        JsonNode config,
        Checkpoints checkpoints,
        Resources.Listing resources,
        Long untilMillis,
        long settleMillis,
        int collectLimit) {

    /** {@code retries} is how often a failed tuple comes again, or null for until it succeeds. */
    record Checkpoints(long intervalMillis, Long retries) {}

    /**
     * A spout or a bolt, whose subtasks have consecutive Storm task ids.
     *
     * @param needsMessageIds whether an emit without one fails the job
     * @param holdsInputs whether its unacked inputs are part of checkpoints, and are retried
     * @param timeoutMillis how long it may hold one, or null for ever
     */
    record Operator(
            String id,
            boolean spout,
            int firstTask,
            int tasks,
            List<Integer> streams,
            List<Input> inputs,
            JsonNode config,
            Long tickMillis,
            boolean needsMessageIds,
            boolean holdsInputs,
            Long timeoutMillis,
            boolean collected,
            boolean java) {

        int tickSeconds() {
            return (int) (tickMillis / 1000);
        }
    }

    /** An output stream; {@code direct} says that some bolt reads it with a direct grouping. */
    record Stream(String component, String id, List<String> fields, boolean direct) {}

    /** An edge into an operator; {@code key} holds positions among the stream's fields. */
    record Input(int stream, Routing routing, List<Integer> key) {}

    static final Plan JOB = read();

    private static Plan read() {
        try (InputStream json = Resources.open("stormglass/job.json")) {
            return Values.JSON.readValue(json, Plan.class);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    Operator operator(String id) {
        return operators.stream()
                .filter(it -> it.id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("stormglass/job.json has no component `" + id + "`"));
    }

    /** A position in {@link #streams}. */
    int stream(String component, String id) {
        return operator(component).streams().stream()
                .filter(at -> streams.get(at).id().equals(id))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("`" + component + "` has no stream `" + id + "`"));
    }

    Map<Integer, String> taskToComponent() {
        Map<Integer, String> table = new LinkedHashMap<>();
        for (Operator operator : operators) {
            for (int index = 0; index < operator.tasks(); index++) {
                table.put(operator.firstTask() + index, operator.id());
            }
        }
        return table;
    }
}
