package real;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.storm.shade.net.minidev.json.JSONValue;

/** A scenario's expectations, as far as a real cluster can be held to them: tuples, acks and fails. */
final class Expectations {
    private Expectations() {}

    /** One line for each that does not hold. */
    static List<String> unmet(List<Map<String, Object>> expectations, Observed observed) {
        List<String> lines = new ArrayList<>();
        for (Map<String, Object> it : expectations) {
            if (!it.containsKey("at")
                    || !it.getOrDefault("runtime", "storm").toString().matches(".*\\bstorm\\b.*")) {
                continue;
            }
            List<String> rows = observed.tuples.stream()
                    .filter(tuple -> tuple.bolt().equals(it.get("at"))
                            && it.getOrDefault("from", tuple.from()).equals(tuple.from())
                            && it.getOrDefault("stream", tuple.stream()).equals(tuple.stream()))
                    .map(tuple -> tuple.values().toString())
                    .sorted()
                    .toList();
            it.forEach((key, wanted) -> {
                Object found =
                        switch (key) {
                            case "tuples", "contains" -> rows;
                            case "count" -> rows.size();
                            case "acked" -> observed.acked.getOrDefault(it.get("at"), 0);
                            case "failed" -> observed.failed.getOrDefault(it.get("at"), 0);
                            default -> null;
                        };
                if (found != null && !holds(key, wanted, found)) {
                    lines.add("at " + it.get("at") + ", " + key + ": expected " + wanted + ", but Storm gave " + found);
                }
            });
        }
        return lines;
    }

    private static boolean holds(String key, Object wanted, Object found) {
        if (wanted instanceof List<?> listed) {
            List<String> rows = listed.stream()
                    .map(row -> row instanceof List ? row.toString() : "[" + row + "]")
                    .sorted()
                    .toList();
            return key.equals("tuples") ? rows.equals(found) : ((List<?>) found).containsAll(rows);
        } else if (wanted instanceof Map<?, ?> range) {
            int number = (Integer) found;
            return !(range.get("min") instanceof Integer min && number < min
                    || range.get("max") instanceof Integer max && number > max);
        }
        return wanted.equals(found);
    }

    /** The {@code expect} section that asks for what was observed. */
    static String describing(Observed observed) {
        List<Map<String, Object>> all = new ArrayList<>();
        observed.acked.forEach((spout, count) ->
                all.add(Map.of("at", spout, "acked", count, "failed", observed.failed.getOrDefault(spout, 0))));
        observed.tuples.stream()
                .collect(Collectors.groupingBy(Observed.Received::bolt, TreeMap::new, Collectors.toList()))
                .forEach((bolt, tuples) -> all.add(
                        bolt.equals("sink")
                                ? Map.of(
                                        "at",
                                        bolt,
                                        "tuples",
                                        tuples.stream()
                                                .map(Observed.Received::values)
                                                .toList())
                                : Map.of("at", bolt, "count", tuples.size())));
        return all.stream()
                .map(it -> "  - " + JSONValue.toJSONString(new TreeMap<>(it)) + "\n")
                .collect(Collectors.joining("", "expect:\n", ""));
    }
}
