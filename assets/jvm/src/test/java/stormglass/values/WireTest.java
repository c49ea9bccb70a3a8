package stormglass.values;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WireTest {
    private static Object sent(Object value) {
        Out out = new Out();
        Wire.write(out, value);
        return Wire.read(out.bytes(), opaque -> "opaque " + opaque.type());
    }

    @Test
    void simpleValuesKeepTheirTypes() {
        List<Object> values = Arrays.asList(
                null, true, 1, 1L, -0.0, Double.NaN, "", "wört \uD83C\uDF29".repeat(500), Map.of("k", List.of(2)));
        assertEquals(values, sent(values));
    }

    @Test
    void whatACopyWouldChangeStaysAnObject() {
        Map<String, Integer> unsorted = new java.util.LinkedHashMap<>();
        unsorted.put("b", 1);
        unsorted.put("a", 2);
        for (Object value :
                List.of(1.5f, 'c', new LinkedList<>(), new HashMap<>(Map.of(1, 2)), unsorted, new byte[0])) {
            assertEquals("opaque " + value.getClass().getTypeName(), sent(value));
        }
    }
}
