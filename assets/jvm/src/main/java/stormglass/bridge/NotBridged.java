package stormglass.bridge;

import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What translated code throws where it needs something of an older Storm that has no replacement. */
public final class NotBridged extends LinkageError {
    private static final long serialVersionUID = 1;
    /** A helper of the old Storm's own, which the user's class has called. */
    private static final Pattern OLD_STORM =
            Pattern.compile("(backtype\\.storm|com\\.alibaba\\.jstorm)\\.(?!kafka|contrib|example).*");

    private NotBridged(String message) {
        super(message);
    }

    /** {@code predicate} is a sentence about the calling class, without its subject. */
    public static void raise(String predicate) {
        List<String> callers = Stream.of(new Throwable().getStackTrace())
                .skip(1)
                .map(StackTraceElement::getClassName)
                .toList();
        int user = 0;
        while (user + 1 < callers.size() && OLD_STORM.matcher(callers.get(user)).matches()) {
            user++;
        }
        String through = user == 0 ? "" : ", through `" + callers.get(user - 1) + "`,";
        throw new NotBridged("`" + callers.get(user) + "`" + through + " " + predicate);
    }
}
