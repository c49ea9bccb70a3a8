package stormglass.host;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.tuple.Tuple;

/** The simple fields of a spout or a bolt: numbers, text, tuples, and collections of those. */
final class SimpleFields {
    private static final int MAX_ITEMS = 1000;
    private static final int MAX_DEPTH = 3;
    private static final Object NOT_SIMPLE = new Object();

    private SimpleFields() {}

    static Map<String, Object> of(Object code) throws IllegalAccessException {
        Map<String, Object> state = new HashMap<>();
        for (Class<?> type = code.getClass(); type.getClassLoader() != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers()) && !field.isSynthetic() && field.trySetAccessible()) {
                    Object value = simple(field.get(code), 0);
                    if (value != NOT_SIMPLE) {
                        state.putIfAbsent(field.getName(), value);
                    }
                }
            }
        }
        return state;
    }

    private static Object simple(Object value, int depth) {
        if (value == null || value instanceof String || value instanceof Boolean || value instanceof Integer) {
            return value;
        } else if (value instanceof Double || value instanceof Float) {
            return ((Number) value).doubleValue();
        } else if (value instanceof java.math.BigDecimal
                || value instanceof java.math.BigInteger
                || value instanceof Enum
                || value instanceof Character
                || value instanceof AtomicBoolean) {
            return value.toString();
        } else if (value instanceof Number number) {
            return number.longValue();
        } else if (depth >= MAX_DEPTH) {
            return NOT_SIMPLE;
        } else if (value instanceof Tuple tuple) {
            return simple(tuple.getValues(), depth);
        } else if (value instanceof Collection<?> collection) {
            List<Object> items = new ArrayList<>();
            collection.stream().limit(MAX_ITEMS).forEach(item -> items.add(shown(item, depth + 1)));
            return items;
        } else if (value instanceof Map<?, ?> map) {
            Map<String, Object> entries = new HashMap<>();
            map.entrySet().stream()
                    .limit(MAX_ITEMS)
                    .forEach(entry -> entries.put(String.valueOf(entry.getKey()), shown(entry.getValue(), depth + 1)));
            return entries;
        }
        return NOT_SIMPLE;
    }

    static Object shown(Object item) {
        return shown(item, 0);
    }

    private static Object shown(Object item, int depth) {
        Object simple = simple(item, depth);
        return simple == NOT_SIMPLE ? "<" + item.getClass().getSimpleName() + ">" : simple;
    }
}
