package stormglass.host;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.reflect.Modifier;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.storm.tuple.Values;

/** Values as tagged bytes, which keeps their Java types. The other half is wire.rs. */
final class Wire {
    private static final int MAX_DEPTH = 64;
    /** What {@link #read} gives can be cast to each of these. */
    private static final Set<Class<?>> PLAIN =
            Set.of(ArrayList.class, Values.class, HashMap.class, LinkedHashMap.class);

    private Wire() {}

    static void write(DataOutput out, Object value, int depth) throws IOException {
        if (value == null) {
            out.write('N');
        } else if (value instanceof Boolean flag) {
            out.write(flag ? 'T' : 'F');
        } else if (value instanceof Integer number) {
            out.write('I');
            out.writeInt(number);
        } else if (value instanceof Long number) {
            out.write('J');
            out.writeLong(number);
        } else if (value instanceof Double number) {
            out.write('D');
            out.writeDouble(number);
        } else if (value instanceof String text) {
            out.write('S');
            writeText(out, text);
        } else if (value instanceof List<?> list && isPlain(list) && depth < MAX_DEPTH) {
            Object[] items = list.toArray();
            out.write('L');
            out.writeInt(items.length);
            for (Object item : items) {
                write(out, item, depth + 1);
            }
        } else if (value instanceof Map<?, ?> map && isPlain(map) && depth < MAX_DEPTH) {
            out.write('M');
            out.writeInt(map.size());
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                writeText(out, (String) entry.getKey());
                write(out, entry.getValue(), depth + 1);
            }
        } else {
            Opaque opaque = value instanceof Opaque given ? given : Opaque.copyOf(value);
            out.write('O');
            writeText(out, opaque.type());
            writeText(out, opaque.text());
            out.writeInt(opaque.hash());
            writeText(out, opaque.payload());
        }
    }

    /** Whether a list or a map loses nothing that a receiver could rely on by being copied. */
    static boolean isPlain(Object collection) {
        Class<?> type = collection.getClass();
        boolean isAnonymous = !Modifier.isPublic(type.getModifiers()) && type.getPackageName().equals("java.util");
        if (!PLAIN.contains(type) && !isAnonymous) {
            return false;
        }
        if (!(collection instanceof Map<?, ?> map)) {
            return true;
        }
        // A copy has its keys sorted.
        List<?> keys = new ArrayList<>(map.keySet());
        boolean isUnordered = type == HashMap.class || type.getName().startsWith("java.util.ImmutableCollections");
        return keys.stream().allMatch(String.class::isInstance)
                && (isUnordered || keys.equals(keys.stream().sorted().toList()));
    }

    static Object read(DataInput in) throws IOException {
        int tag = in.readByte();
        return switch (tag) {
            case 'N' -> null;
            case 'T', 'F' -> tag == 'T';
            case 'I' -> in.readInt();
            case 'J' -> in.readLong();
            case 'D' -> in.readDouble();
            case 'S' -> readText(in);
            case 'O' -> new Opaque(readText(in), readText(in), in.readInt(), readText(in)).object();
            case 'L' -> {
                Values list = new Values();
                for (int left = in.readInt(); left > 0; left--) {
                    list.add(read(in));
                }
                yield list;
            }
            case 'M' -> {
                Map<String, Object> map = new LinkedHashMap<>();
                for (int left = in.readInt(); left > 0; left--) {
                    map.put(readText(in), read(in));
                }
                yield map;
            }
            default -> throw new IOException("unknown tag " + tag);
        };
    }

    /** A list that, unlike {@code List.of}, may hold nulls. */
    static List<Object> list(Object... items) {
        return Arrays.asList(items);
    }

    /** Bytes as the text with those code points, since there is no tag for them. */
    static String textOf(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    static byte[] bytesOf(String text) {
        return text.getBytes(StandardCharsets.ISO_8859_1);
    }

    @SuppressWarnings("unchecked")
    static <T> T as(Object value) {
        return (T) value;
    }

    private static void writeText(DataOutput out, String text) throws IOException {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        out.writeInt(bytes.length);
        out.write(bytes);
    }

    private static String readText(DataInput in) throws IOException {
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        return new String(bytes, StandardCharsets.UTF_8);
    }
}
