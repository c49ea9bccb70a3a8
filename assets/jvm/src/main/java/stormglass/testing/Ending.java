package stormglass.testing;

import java.util.List;
import java.util.Map;
import stormglass.junit.Finding;
import stormglass.values.Wire;

/**
 * How a run ended, as the engine tells its test. The other half is junit.rs.
 *
 * @param codes those of all the findings that there are
 */
record Ending(String status, List<Finding> findings, List<String> codes) {
    static Ending of(Map<String, Object> told) {
        List<Map<String, Object>> findings = Wire.as(told.get("findings"));
        return new Ending(
                (String) told.get("status"),
                findings.stream().map(Ending::finding).toList(),
                Wire.as(told.get("codes")));
    }

    private static Finding finding(Map<String, Object> told) {
        return new Finding(
                (String) told.get("code"),
                (String) told.get("severity"),
                (String) told.get("component"),
                (String) told.get("message"),
                (String) told.get("remedy"),
                ((Number) told.get("count")).longValue());
    }

    void requireKnown(String code) {
        if (!codes.contains(code)) {
            throw new IllegalArgumentException(
                    "there is no finding `" + code + "`; the codes are " + String.join(", ", codes));
        }
    }
}
