package conformance;

/** A case the harness cannot run. An Error, so that it is never recorded as the real system's answer. */
final class BadCase extends Error {
    BadCase(String message) {
        super(message);
    }
}
