package stormglass.flink;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/**
 * The job as stormglass planned it. Operators refer to its parts by position, and every JVM reads
 * it from the job's jar.
 *
 * @param operators upstream first
 * @param untilMillis how long spouts run, or null for as long as they have tuples
 * @param settleMillis how long a Java bolt must be silent to count as finished
 * @param collectLimit the compressed bytes of received tuples that one subtask may report
 */
record Plan(
        String name,
        List<Operator> operators,
        List<Stream> streams,
        Resources.Listing resources,
        Long untilMillis,
        long settleMillis,
        int collectLimit) {

    /** A spout or a bolt, whose subtasks have consecutive Storm task ids. */
    record Operator(
            String id,
            boolean spout,
            int firstTask,
            int tasks,
            List<Integer> streams,
            List<Input> inputs,
            JsonNode config,
            Long tickMillis,
            boolean collected,
            boolean java) {

        int tickSeconds() {
            return (int) (tickMillis / 1000);
        }

        boolean hasTask(int task) {
            return task >= firstTask && task < firstTask + tasks;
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
