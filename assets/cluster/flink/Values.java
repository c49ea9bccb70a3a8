package stormglass.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializerConfigImpl;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;

/**
 * Tuple values as JSON that keeps their Java types, since those decide where a key lands. What
 * JSON would blur is wrapped in an object whose only key names the type.
 */
final class Values {
    static final ObjectMapper JSON = new ObjectMapper();

    private Values() {}

    /** Gives an object that {@link #JSON} can write. */
    static Object encode(Object value) throws IOException {
        if (value == null || value instanceof String || value instanceof Integer || value instanceof Boolean) {
            return value;
        } else if (value instanceof Long number) {
            return Map.of("long", number);
        } else if (value instanceof Double number) {
            return Double.isFinite(number) ? number : Map.of("double", number.toString());
        } else if (value instanceof List<?> items) {
            List<Object> encoded = new ArrayList<>(items.size());
            for (Object item : items) {
                encoded.add(encode(item));
            }
            return encoded;
        } else if (value instanceof Map<?, ?> map && map.keySet().stream().allMatch(String.class::isInstance)) {
            Map<Object, Object> encoded = new LinkedHashMap<>();
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                encoded.put(entry.getKey(), encode(entry.getValue()));
            }
            return Map.of("map", encoded);
        }
        DataOutputSerializer bytes = new DataOutputSerializer(256);
        Kryo.OF_THREAD.get().serialize(value, bytes);
        String payload = Base64.getEncoder().encodeToString(bytes.getCopyOfBuffer());
        String type = value.getClass().getName();
        return Map.of("opaque", List.of(type, value.toString(), value.hashCode(), payload));
    }

    static Object decode(JsonNode json) throws IOException {
        if (json.isArray()) {
            return decodeList(json);
        } else if (json.isInt()) {
            return json.intValue();
        } else if (json.isNumber()) {
            return json.doubleValue();
        } else if (json.isBoolean()) {
            return json.booleanValue();
        } else if (!json.isObject()) {
            return json.textValue();
        } else if (json.has("long")) {
            return json.get("long").longValue();
        } else if (json.has("double")) {
            return Double.valueOf(json.get("double").textValue());
        } else if (json.has("map")) {
            return decodeMap(json.get("map"));
        }
        byte[] payload = Base64.getDecoder().decode(json.get("opaque").get(3).textValue());
        return Kryo.OF_THREAD.get().deserialize(new DataInputDeserializer(payload));
    }

    static List<Object> decodeList(JsonNode json) throws IOException {
        List<Object> items = new ArrayList<>(json.size());
        for (JsonNode item : json) {
            items.add(decode(item));
        }
        return items;
    }

    static Map<String, Object> decodeMap(JsonNode json) throws IOException {
        Map<String, Object> map = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
            map.put(entry.getKey(), decode(entry.getValue()));
        }
        return map;
    }

    /** The serializer that carries any other object between operators too. */
    private static final class Kryo {
        static final ThreadLocal<TypeSerializer<Object>> OF_THREAD =
                ThreadLocal.withInitial(() -> Types.GENERIC(Object.class).createSerializer(new SerializerConfigImpl()));
    }
}
