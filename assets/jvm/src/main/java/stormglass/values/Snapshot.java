package stormglass.values;

import java.util.List;
import java.util.Objects;

/** The values of a tuple as they were at one moment. */
public final class Snapshot {
    private static final int MAX_SHOWN = 120;

    /** A simple value stands for itself. */
    private final Object[] parts;

    private final boolean isSimple;

    private record Viewed(Object value, String view) {}

    /** A value that has changed, by its position, with how it looked before and after. */
    public record Change(int position, String before, String after) {}

    public Snapshot(List<Object> values) {
        parts = values.toArray();
        boolean areAllSimple = true;
        for (int index = 0; index < parts.length; index++) {
            if (!Wire.isSimple(parts[index])) {
                parts[index] = new Viewed(parts[index], View.ofSettledPart(parts[index]));
                areAllSimple = false;
            }
        }
        isSimple = areAllSimple;
    }

    public static boolean areSimple(List<Object> values) {
        for (int index = 0; index < values.size(); index++) {
            if (!Wire.isSimple(values.get(index))) {
                return false;
            }
        }
        return true;
    }

    public boolean isSimple() {
        return isSimple;
    }

    /** Writes a count and the values, all of which must be simple. */
    public void writeSimple(Out out) {
        out.integer(parts.length);
        for (Object part : parts) {
            Wire.write(out, part);
        }
    }

    /** The first change, or null. Unless {@code isDeep}, only values that were replaced in the list count. */
    public Change compare(List<Object> values, boolean isDeep) {
        int size = values.size();
        for (int index = 0; index < Math.max(size, parts.length); index++) {
            Object now = index < size ? values.get(index) : null;
            Object part = index < parts.length ? parts[index] : null;
            boolean isSame = part instanceof Viewed it
                    ? it.value == now && !isDeep || it.view.equals(View.ofSettledPart(now))
                    : Objects.equals(part, now);
            if (!isSame || index >= size || index >= parts.length) {
                String before = index >= parts.length ? "nothing" : part instanceof Viewed it ? it.view : View.of(part);
                return new Change(
                        index, shortened(before), index < size ? shortened(View.ofSettledPart(now)) : "nothing");
            }
        }
        return null;
    }

    private static String shortened(String text) {
        return text.length() <= MAX_SHOWN ? text : text.substring(0, MAX_SHOWN) + "…";
    }
}
