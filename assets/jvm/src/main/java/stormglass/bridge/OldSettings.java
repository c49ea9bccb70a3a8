package stormglass.bridge;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.storm.Config;
import org.apache.storm.serialization.DefaultKryoFactory;

/** The settings as an older Storm would hand them to the code. */
public final class OldSettings {
    /** The flags whose defaults differ, as {@code KEY=FLAG,…}. Null unless the jars are old. */
    private static final String DEFAULTS = System.getProperty("stormglass.oldDefaults");

    private OldSettings() {}

    /** Puts the old defaults where {@code config} has those of Storm 2, which are all false. */
    static Map<String, Object> withDefaults(Map<String, Object> config) {
        Stream.ofNullable(DEFAULTS)
                .flatMap(all -> Stream.of(all.split(",")))
                .map(setting -> setting.split("="))
                .forEach(pair ->
                        config.merge(pair[0], Boolean.valueOf(pair[1]), (own, old) -> own.equals(true) ? own : old));
        return config;
    }

    /** The old JSON parser makes a Long of every whole number, and code casts to that. */
    public static Map<String, Object> asSubmitted(Map<String, Object> config) {
        if (DEFAULTS == null) {
            return config;
        }
        Map<String, Object> widened = new HashMap<>();
        config.forEach((key, value) -> widened.put(key, widen(value)));
        if (config.containsKey(JStormKryoFactory.REGISTRATION_REQUIRED)) {
            widened.merge(
                    Config.TOPOLOGY_KRYO_FACTORY,
                    JStormKryoFactory.class.getName(),
                    (own, jstorms) -> own.equals(DefaultKryoFactory.class.getName()) ? jstorms : own);
        }
        return widened;
    }

    private static Object widen(Object value) {
        if (value instanceof Map<?, ?> map) {
            Map<Object, Object> widened = new HashMap<>();
            map.forEach((key, item) -> widened.put(key, widen(item)));
            return widened;
        } else if (value instanceof List<?> list) {
            return new ArrayList<>(list.stream().map(OldSettings::widen).toList());
        }
        return value instanceof Integer number ? Long.valueOf(number) : value;
    }
}
