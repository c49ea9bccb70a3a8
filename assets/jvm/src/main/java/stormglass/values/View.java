package stormglass.values;

import java.lang.reflect.Array;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.storm.tuple.Tuple;
import stormglass.load.WorkerLoader;

/**
 * An object as JSON: what expressions see of it, and what shows whether it has changed. Fields are
 * read directly, and no getter is called.
 */
public final class View {
    private static final int MAX_DEPTH = 8;
    /** Beyond so many values, each further part stands as its class's name. */
    private static final int MAX_VALUES = 20_000;

    private static final ClassValue<List<Field>> FIELDS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> type) {
            List<Field> fields = new ArrayList<>();
            try {
                for (Class<?> each = type; each.getClassLoader() != null; each = each.getSuperclass()) {
                    for (Field field : each.getDeclaredFields()) {
                        int skipped = Modifier.STATIC | Modifier.TRANSIENT;
                        if ((field.getModifiers() & skipped) == 0 && !field.isSynthetic() && field.trySetAccessible()) {
                            fields.add(field);
                        }
                    }
                }
            } catch (LinkageError missingLibrary) {
                // The fields found so far must do.
            }
            return fields;
        }
    };

    private final StringBuilder json = new StringBuilder();
    private final boolean skipsSharedState;
    private int values;

    private View(boolean skipsSharedState) {
        this.skipsSharedState = skipsSharedState;
    }

    public static String of(Object value) {
        return new View(false).write(value, 0).json.toString();
    }

    /** Without what is meant to change under its readers: atomics, concurrent collections and cached hashes. */
    static String ofSettledPart(Object value) {
        return new View(true).write(value, 0).json.toString();
    }

    private View write(Object value, int depth) {
        values++;
        if (value == null || value instanceof Boolean) {
            json.append(value);
        } else if (skipsSharedState && value.getClass().getName().startsWith("java.util.concurrent.")) {
            name(value);
        } else if (value instanceof Number number && isOfTheJdk(value)) {
            number(number);
        } else if (value instanceof String || value instanceof Character) {
            text(value.toString());
        } else if (value instanceof Enum<?> constant) {
            text(constant.name());
        } else if (depth >= MAX_DEPTH || values > MAX_VALUES) {
            name(value);
        } else {
            composite(value, depth + 1);
        }
        return this;
    }

    private void composite(Object value, int depth) {
        if (value.getClass().isArray()) {
            array(value, depth);
        } else if (value instanceof Collection<?> items) {
            items(items.iterator(), depth);
        } else if (value instanceof Tuple tuple) {
            items(tuple.getValues().iterator(), depth);
        } else if (value instanceof Map<?, ?> map) {
            json.append('{');
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                String key = new View(skipsSharedState)
                        .write(entry.getKey(), depth)
                        .json
                        .toString();
                separate().append(key.startsWith("\"") ? key : of(key)).append(':');
                write(entry.getValue(), depth);
            }
            json.append('}');
        } else if (value instanceof Optional<?> optional) {
            write(optional.orElse(null), depth);
        } else if (value instanceof Number number) {
            number(number.doubleValue());
        } else if (isOfTheJdk(value)) {
            text(hasOwnText(value) ? value.toString() : value.getClass().getName());
        } else if (value.getClass().getClassLoader() instanceof WorkerLoader || isStormsData(value)) {
            fields(value, depth);
        } else {
            // A logger, a collector or the like, whose fields lead everywhere.
            name(value);
        }
    }

    private void array(Object array, int depth) {
        int length = Array.getLength(array);
        if (length > MAX_VALUES) {
            text(array.getClass().getComponentType().getSimpleName() + "[" + length + "] #" + hashOf(array));
            return;
        }
        json.append('[');
        for (int index = 0; index < length; index++) {
            separate();
            write(Array.get(array, index), depth);
        }
        json.append(']');
    }

    private void items(Iterator<?> items, int depth) {
        json.append('[');
        while (items.hasNext()) {
            separate();
            write(items.next(), depth);
        }
        json.append(']');
    }

    private void fields(Object value, int depth) {
        json.append('{');
        for (Field field : FIELDS.get(value.getClass())) {
            // Immutable classes often compute these when they are first asked for.
            if (!(skipsSharedState && field.getName().matches("(?i).*(hash|memoized|cached).*"))) {
                separate().append('"').append(field.getName()).append("\":");
                try {
                    write(field.get(value), depth);
                } catch (IllegalAccessException denied) {
                    throw new IllegalStateException(denied);
                }
            }
        }
        json.append('}');
    }

    private void number(Number number) {
        if (Double.isFinite(number.doubleValue())) {
            json.append(number);
        } else {
            text(number.toString());
        }
    }

    private void name(Object value) {
        text("<" + value.getClass().getName().replaceAll(".*\\.|\\$\\$Lambda.*", "") + ">");
    }

    private void text(String text) {
        json.append('"');
        for (int index = 0; index < text.length(); index++) {
            char letter = text.charAt(index);
            if (letter < ' ' || letter == '"' || letter == '\\') {
                json.append("\\u00")
                        .append(Character.forDigit(letter >> 4, 16))
                        .append(Character.forDigit(letter & 15, 16));
            } else {
                json.append(letter);
            }
        }
        json.append('"');
    }

    private StringBuilder separate() {
        char last = json.charAt(json.length() - 1);
        return last == '[' || last == '{' ? json : json.append(',');
    }

    private static boolean isOfTheJdk(Object value) {
        ClassLoader loader = value.getClass().getClassLoader();
        return loader == null || loader == ClassLoader.getPlatformClassLoader();
    }

    private static boolean isStormsData(Object value) {
        return value instanceof java.io.Serializable
                && value.getClass().getName().startsWith("org.apache.storm.");
    }

    private static boolean hasOwnText(Object value) {
        try {
            return value.getClass().getMethod("toString").getDeclaringClass() != Object.class;
        } catch (NoSuchMethodException impossible) {
            throw new IllegalStateException(impossible);
        }
    }

    /** As in Storm's fields grouping, an array counts by its contents. */
    static int hashOf(Object value) {
        return java.util.Arrays.deepHashCode(new Object[] {value}) - 31;
    }
}
