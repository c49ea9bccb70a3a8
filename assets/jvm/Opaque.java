package stormglass.host;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/** An object that stormglass has no value for: its text, its hash, and the way to get it back. */
record Opaque(String type, String text, int hash, String payload) {
    private static final int MAX_TEXT = 500;
    private static final int MAX_KEPT = 1_000_000;
    private static final String KEPT = "#";

    private static final Map<Object, String> PAYLOADS = new LinkedHashMap<>();
    private static final Map<String, Object> OBJECTS = new LinkedHashMap<>();
    /** A JVM that is started again must not take the last one's references for its own. */
    private static final String THIS_JVM = KEPT + ProcessHandle.current().pid() + ".";
    private static long issued;

    /** Serialized, as between workers, so that nothing need be kept for it; else a reference. */
    static Opaque copyOf(Object object) {
        if (!(object instanceof Serializable)) {
            return referenceTo(object);
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(object);
        } catch (IOException notAllOfIt) {
            return referenceTo(object);
        }
        return of(object, Wire.textOf(bytes.toByteArray()));
    }

    /** Gives back the very object. Equal objects share a payload, so that a retry is recognized. */
    static Opaque referenceTo(Object object) {
        String payload;
        synchronized (OBJECTS) {
            payload = PAYLOADS.computeIfAbsent(object, unseen -> THIS_JVM + issued++);
            OBJECTS.remove(payload);
            OBJECTS.put(payload, object);
            dropOldest(PAYLOADS);
            dropOldest(OBJECTS);
        }
        return of(object, payload);
    }

    private static void dropOldest(Map<?, ?> map) {
        if (map.size() > MAX_KEPT) {
            var keys = map.keySet().iterator();
            keys.next();
            keys.remove();
        }
    }

    private static Opaque of(Object object, String payload) {
        // As in Storm's fields grouping, an array counts by its contents.
        Object[] alone = {object};
        String text = Arrays.deepToString(alone);
        text = text.substring(1, Math.min(text.length() - 1, MAX_TEXT));
        return new Opaque(object.getClass().getTypeName(), text, Arrays.deepHashCode(alone) - 31, payload);
    }

    Object object() throws IOException {
        if (payload.isEmpty()) {
            // Only a multilang program's large integers come without one.
            return new BigInteger(text);
        }
        if (payload.startsWith(KEPT)) {
            synchronized (OBJECTS) {
                if (!OBJECTS.containsKey(payload)) {
                    throw new IOException("the " + type + " " + text + " is no longer in this JVM");
                }
                return OBJECTS.get(payload);
            }
        }
        try (var in = new ObjectInputStream(new ByteArrayInputStream(Wire.bytesOf(payload)))) {
            return in.readObject();
        } catch (ClassNotFoundException missing) {
            throw new IOException(missing);
        }
    }
}
