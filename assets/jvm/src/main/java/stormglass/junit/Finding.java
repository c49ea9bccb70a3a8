package stormglass.junit;

/**
 * A problem that a run has shown.
 *
 * @param code such as {@code unacked-tuple}
 * @param severity {@code error}, {@code warning} or {@code note}
 * @param component the one at fault; empty if it concerns the whole topology
 * @param count how often it happened
 */
public record Finding(String code, String severity, String component, String message, String remedy, long count) {
    @Override
    public String toString() {
        return severity + "[" + code + "]" + (component.isEmpty() ? "" : " at " + component) + ": " + message;
    }
}
