package stormglass.junit;

import java.nio.charset.StandardCharsets;

/** A record of a simulated topic. Its key and its value may be null. */
public record KafkaRecord(int partition, long offset, byte[] keyBytes, byte[] valueBytes) {
    /** The key as UTF-8. */
    public String key() {
        return textOf(keyBytes);
    }

    /** The value as UTF-8. */
    public String value() {
        return textOf(valueBytes);
    }

    private static String textOf(byte[] bytes) {
        return bytes == null ? null : new String(bytes, StandardCharsets.UTF_8);
    }

    @Override
    public String toString() {
        return key() + "=" + value() + " at " + partition + ":" + offset;
    }
}
