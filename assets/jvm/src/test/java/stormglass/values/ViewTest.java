package stormglass.values;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class ViewTest {
    @Test
    void collectionsArraysAndScalarsBecomeJson() {
        Object value = List.of(
                new int[] {1}, new TreeMap<>(Map.of(2, 'c')), TimeUnit.DAYS, 1.5f, Double.NaN, "a\"\n", Duration.ZERO);
        assertEquals("[[1],{\"2\":\"c\"},\"DAYS\",1.5,\"NaN\",\"a\\u0022\\u000a\",\"PT0S\"]", View.of(value));
    }

    @Test
    void aListThatHoldsItselfEndsAtADepthOfEight() {
        List<Object> endless = new ArrayList<>();
        endless.add(endless);
        assertEquals("[".repeat(8) + "\"<ArrayList>\"" + "]".repeat(8), View.of(endless));
    }

    @Test
    void anArrayHashesByItsContents() {
        assertEquals(Arrays.hashCode(new byte[] {1, 2}), View.hashOf(new byte[] {1, 2}));
    }
}
