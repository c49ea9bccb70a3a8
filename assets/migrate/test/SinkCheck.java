package stormglass.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;

/** Compares what a sink received with the recording, in any order. */
final class SinkCheck {
    private static final int LISTED = 10;

    /** Each different row, and how often it came. */
    private final Map<List<Object>, Long> recorded = new LinkedHashMap<>();

    private final List<List<Object>> recordedRows = new ArrayList<>();
    private final Map<List<Object>, Long> received = new LinkedHashMap<>();
    private final List<String> problems = new ArrayList<>();

    SinkCheck(JsonNode rows, List<List<Object>> received) throws IOException {
        for (JsonNode row : rows) {
            List<Object> values = PlainValues.ofAll(
                    Values.decodeList(row.get(1), opaque -> opaque.get(1).asText()));
            recordedRows.add(values);
            recorded.merge(values, row.get(0).longValue(), Long::sum);
        }
        received.forEach(values -> this.received.merge(values, 1L, Long::sum));
    }

    /** What is wrong, given what no schedule changes. */
    List<String> against(JsonNode steady) {
        if (steady.get("tuples").booleanValue()) {
            compare("", recorded, received);
            return problems;
        }
        long count = received.values().stream().mapToLong(Long::longValue).sum();
        if (steady.hasNonNull("count") && count != steady.get("count").longValue()) {
            problems.add(count + " tuples instead of " + steady.get("count"));
        } else if (count == 0 && steady.get("any").booleanValue()) {
            problems.add("no tuples at all");
        }
        for (JsonNode field : steady.get("fields")) {
            int at = field.get("at").intValue();
            Function<List<Object>, Object> value = row -> at < row.size() ? row.get(at) : null;
            compare(field.get("name").textValue() + " ", column(recorded, value), column(received, value));
        }
        Map<List<Object>, Long> always = new LinkedHashMap<>();
        steady.get("always")
                .forEach(it -> always.merge(
                        recordedRows.get(it.get(0).intValue()), it.get(1).longValue(), Long::sum));
        list("missing ", always, received);
        return problems;
    }

    private static Map<Object, Long> column(Map<List<Object>, Long> rows, Function<List<Object>, Object> value) {
        Map<Object, Long> column = new LinkedHashMap<>();
        rows.forEach((row, count) -> column.merge(value.apply(row), count, Long::sum));
        return column;
    }

    private <K> void compare(String what, Map<K, Long> expected, Map<K, Long> actual) {
        list("missing " + what, expected, actual);
        list("unexpected " + what, actual, expected);
    }

    /** Those of {@code all} that {@code others} lacks. */
    private <K> void list(String label, Map<K, Long> all, Map<K, Long> others) {
        List<String> lines = new ArrayList<>();
        all.forEach((row, count) -> {
            long surplus = count - others.getOrDefault(row, 0L);
            if (surplus > 0) {
                lines.add(label + row + (surplus > 1 ? " x" + surplus : ""));
            }
        });
        problems.addAll(lines.subList(0, Math.min(lines.size(), LISTED)));
        if (lines.size() > LISTED) {
            problems.add(label + "and " + (lines.size() - LISTED) + " more");
        }
    }
}
