package stormglass.flink;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
        ValueType.SERIALIZER.serialize(value, bytes);
        String payload = Base64.getEncoder().encodeToString(bytes.getCopyOfBuffer());
        String type = value.getClass().getName();
        return Map.of("opaque", List.of(type, value.toString(), value.hashCode(), payload));
    }

    /** Makes an object of what stands for it: its class, its text, its hash and its payload. */
    interface ObjectDecoder {
        Object decode(JsonNode opaque) throws IOException;
    }

    private static Object fromKryo(JsonNode opaque) throws IOException {
        byte[] payload = Base64.getDecoder().decode(opaque.get(3).textValue());
        return ValueType.SERIALIZER.deserialize(new DataInputDeserializer(payload));
    }

    private static Object decode(JsonNode json, ObjectDecoder objects) throws IOException {
        if (json.isArray()) {
            return decodeList(json, objects);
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
            return decodeMap(json.get("map"), objects);
        }
        return objects.decode(json.get("opaque"));
    }

    static List<Object> decodeList(JsonNode json) throws IOException {
        return decodeList(json, Values::fromKryo);
    }

    static List<Object> decodeList(JsonNode json, ObjectDecoder objects) throws IOException {
        List<Object> items = new ArrayList<>(json.size());
        for (JsonNode item : json) {
            items.add(decode(item, objects));
        }
        return items;
    }

    static Map<String, Object> decodeMap(JsonNode json) throws IOException {
        return decodeMap(json, Values::fromKryo);
    }

    private static Map<String, Object> decodeMap(JsonNode json, ObjectDecoder objects) throws IOException {
        Map<String, Object> map = new LinkedHashMap<>();
        for (Map.Entry<String, JsonNode> entry : json.properties()) {
            map.put(entry.getKey(), decode(entry.getValue(), objects));
        }
        return map;
    }
}
