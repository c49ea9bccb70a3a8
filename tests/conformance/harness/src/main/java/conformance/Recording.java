package conformance;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import java.util.zip.CRC32;

/** The JSON file that the Rust tests read. */
public final class Recording {
    private static final Gson JSON =
            new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

    private Recording() {}

    /** The jar that really supplied a class, so that a recording cannot misname its system. */
    public static String jarOf(Class<?> type) {
        String jar = type.getProtectionDomain().getCodeSource().getLocation().getPath();
        return Paths.get(jar).getFileName().toString().replace(".jar", "");
    }

    /** Lets the tests notice a case edited after it was recorded. Line endings do not count. */
    static long checksum(Path file) throws IOException {
        CRC32 crc = new CRC32();
        for (byte b : Files.readAllBytes(file)) {
            if (b != '\r') {
                crc.update(b);
            }
        }
        return crc.getValue();
    }

    static void write(Path file, String system, long checksum, String status, Map<String, Object> observations)
            throws IOException {
        Map<String, Object> all = new LinkedHashMap<>();
        all.put("system", system);
        all.put("case_crc32", checksum);
        all.put("status", status);
        all.putAll(observations);
        StringJoiner text = new StringJoiner(",\n", "{\n", "\n}\n");
        all.forEach((key, value) -> text.add("  " + JSON.toJson(key) + ": " + oneObjectPerLine(value)));
        Files.createDirectories(file.getParent());
        Files.write(file, text.toString().getBytes(StandardCharsets.UTF_8));
    }

    private static String oneObjectPerLine(Object value) {
        if (!(value instanceof Collection) || ((Collection<?>) value).stream().noneMatch(Recording::isObject)) {
            return JSON.toJson(value);
        }
        StringJoiner lines = new StringJoiner(",\n    ", "[\n    ", "\n  ]");
        ((Collection<?>) value).forEach(item -> lines.add(JSON.toJson(item)));
        return lines.toString();
    }

    private static boolean isObject(Object value) {
        return value instanceof Map || value instanceof JsonObject;
    }
}
