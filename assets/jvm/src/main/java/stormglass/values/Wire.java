package stormglass.values;

import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.apache.storm.tuple.Values;

/** Values as tagged bytes. The other half is wire.rs. */
public final class Wire {
    private static final int MAX_DEPTH = 64;
    /** What {@link #read} gives can be cast to each of these. */
    private static final Set<Class<?>> PLAIN =
            Set.of(ArrayList.class, Values.class, HashMap.class, LinkedHashMap.class);

    private Wire() {}

    /**
     * An object for which the engine has no value of its own.
     *
     * @param view what expressions see, as JSON
     * @param payload its Java serialization, for a later JVM; may be empty
     * @param handle under which this JVM keeps it, or 0
     */
    public record Opaque(String type, String text, int hash, String view, String payload, long handle) {}

    /** Whether it cannot change, and the engine has a value for it. */
    public static boolean isSimple(Object value) {
        return value instanceof String
                || value instanceof Long
                || value instanceof Integer
                || value == null
                || value instanceof Double
                || value instanceof Boolean;
    }

    /** Writes the host's own data, in which any object that is out of place becomes its text. */
    public static void write(Out out, Object value) {
        write(out, value, other -> new Opaque(other.getClass().getTypeName(), other.toString(), 0, "", "", 0), 0);
    }

    static void write(Out out, Object value, Function<Object, Opaque> others, int depth) {
        if (value instanceof String text) {
            out.tag('S').text(text);
        } else if (value instanceof Long number) {
            out.tag('J').wide(number);
        } else if (value instanceof Integer number) {
            out.tag('I').integer(number);
        } else if (value == null) {
            out.tag('N');
        } else if (value instanceof Boolean flag) {
            out.tag(flag ? 'T' : 'F');
        } else if (value instanceof Double number) {
            out.tag('D').wide(Double.doubleToRawLongBits(number));
        } else if (value instanceof List<?> list && depth < MAX_DEPTH && isPlain(list)) {
            Object[] items = list.toArray();
            out.tag('L').integer(items.length);
            for (Object item : items) {
                write(out, item, others, depth + 1);
            }
        } else if (value instanceof Map<?, ?> map && isPlain(map) && depth < MAX_DEPTH) {
            out.tag('M').integer(map.size());
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                write(out.text((String) entry.getKey()), entry.getValue(), others, depth + 1);
            }
        } else {
            Opaque it = value instanceof Opaque given ? given : others.apply(value);
            out.tag('O')
                    .text(it.type)
                    .text(it.text)
                    .integer(it.hash)
                    .text(it.view)
                    .text(it.payload)
                    .wide(it.handle);
        }
    }

    /** Whether a list or a map loses nothing that a script could rely on by being copied. */
    private static boolean isPlain(Object collection) {
        Class<?> type = collection.getClass();
        boolean isAnonymous =
                !Modifier.isPublic(type.getModifiers()) && type.getPackageName().equals("java.util");
        if (!PLAIN.contains(type) && !isAnonymous) {
            return false;
        }
        List<?> keys;
        try {
            if (!(collection instanceof Map<?, ?> map)) {
                return !isAnonymous || ((List<?>) collection).toArray() != null;
            }
            keys = map.entrySet().stream().map(Map.Entry::getKey).toList();
        } catch (RuntimeException refused) {
            // It is a view of something that cannot be listed, or that has changed.
            return false;
        }
        // A copy has its keys sorted.
        boolean isUnordered = type == HashMap.class || type.getName().startsWith("java.util.ImmutableCollections");
        return keys.stream().allMatch(String.class::isInstance)
                && (isUnordered || keys.equals(keys.stream().sorted().toList()));
    }

    /** Reads the engine's own data. */
    public static <T> T read(ByteBuffer in) {
        return as(read(in, Opaque::text));
    }

    public static Object read(ByteBuffer in, Function<Opaque, Object> others) {
        int tag = in.get();
        return switch (tag) {
            case 'N' -> null;
            case 'T', 'F' -> tag == 'T';
            case 'I' -> in.getInt();
            case 'J' -> in.getLong();
            case 'D' -> in.getDouble();
            case 'S' -> readText(in);
            case 'O' ->
                others.apply(
                        new Opaque(readText(in), readText(in), in.getInt(), readText(in), readText(in), in.getLong()));
            case 'L' -> readItems(in, others);
            case 'M' -> {
                Map<String, Object> map = new LinkedHashMap<>();
                for (int left = in.getInt(); left > 0; left--) {
                    map.put(readText(in), read(in, others));
                }
                yield map;
            }
            default -> throw new IllegalStateException("unknown tag " + tag);
        };
    }

    public static Values readItems(ByteBuffer in, Function<Opaque, Object> others) {
        Values list = new Values();
        for (int left = in.getInt(); left > 0; left--) {
            list.add(read(in, others));
        }
        return list;
    }

    public static String readText(ByteBuffer in) {
        int length = in.getInt();
        String text = new String(in.array(), in.position(), length, StandardCharsets.UTF_8);
        in.position(in.position() + length);
        return text;
    }

    /** A list that, unlike {@code List.of}, may hold nulls. */
    public static List<Object> list(Object... items) {
        return Arrays.asList(items);
    }

    /** Bytes as the text with those code points, since there is no tag for them. */
    public static String textOf(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    public static byte[] bytesOf(Object text) {
        return ((String) text).getBytes(StandardCharsets.ISO_8859_1);
    }

    @SuppressWarnings("unchecked")
    public static <T> T as(Object value) {
        return (T) value;
    }
}
