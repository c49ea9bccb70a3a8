package conformance;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One mapping of a scenario file. */
@SuppressWarnings("unchecked")
public final class Section implements Serializable {
    private static final Pattern DURATION = Pattern.compile("(\\d+)(ms|s)");

    private final Map<String, Object> entries;

    Section(Object entries) {
        this.entries = entries == null ? new LinkedHashMap<>() : (Map<String, Object>) entries;
    }

    /** A key that only stormglass understood would make the two sides run different topologies. */
    Section allowOnly(String... keys) {
        List<String> unknown = new ArrayList<>(entries.keySet());
        unknown.removeAll(Arrays.asList(keys));
        if (!unknown.isEmpty()) {
            throw new BadCase("the harness does not implement the keys " + unknown);
        }
        return this;
    }

    boolean has(String key) {
        return entries.containsKey(key);
    }

    <T> T get(String key, T fallback) {
        return (T) entries.getOrDefault(key, fallback);
    }

    <T> List<T> list(String key) {
        return get(key, Collections.<T>emptyList());
    }

    Section section(String key) {
        return new Section(entries.get(key));
    }

    /** A copy that the caller may change. */
    Map<String, Object> toMap() {
        return new LinkedHashMap<>(entries);
    }

    /** A duration such as {@code 50ms} or {@code 4s}; zero when absent. */
    int millis(String key) {
        Matcher duration = DURATION.matcher(get(key, "0s"));
        if (!duration.matches()) {
            throw new BadCase("write `" + key + "` in whole seconds or milliseconds");
        }
        return Integer.parseInt(duration.group(1)) * (duration.group(2).equals("s") ? 1000 : 1);
    }
}
