package stormglass.threads;

import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.regex.Pattern;
import stormglass.bridge.NotBridged;

/** Exceptions and stacks as messages show them, without the host's own frames. */
public final class Stacks {
    private static final int MAX_FRAMES = 12;
    private static final int MAX_CAUSES = 5;
    private static final Pattern OF_THE_HOST = Pattern.compile("(stormglass|jdk\\.internal)\\..*");
    private static final Pattern OF_THE_JDK = Pattern.compile("(java|javax|jdk|sun)\\..*");

    private Stacks() {}

    /** A mistake whose message says it all. */
    public static final class Refusal extends RuntimeException {
        private static final long serialVersionUID = 1;

        public Refusal(String message) {
            super(message);
        }
    }

    public static String describe(Throwable error) {
        StringBuilder text = new StringBuilder();
        Throwable cause = error;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            if (cause instanceof Refusal
                    || cause instanceof NotBridged
                    || cause instanceof UnsupportedClassVersionError) {
                return cause.getMessage();
            }
            if (!(cause instanceof InvocationTargetException)) {
                text.append(text.length() == 0 ? "" : "\nCaused by: ").append(cause);
                text.append(frames(ofSimulated(cause.getStackTrace())));
            }
        }
        return text.toString();
    }

    /** What a carrier's stack would be on a thread of its own. */
    static StackTraceElement[] ofSimulated(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .takeWhile(frame -> !frame.getClassName().equals(Waiter.class.getName())
                        || !frame.getMethodName().equals("runHere"))
                .filter(frame -> !OF_THE_HOST.matcher(frame.getClassName()).matches())
                .toArray(StackTraceElement[]::new);
    }

    /** From the outermost call into the JDK on. */
    static String fromCaller(StackTraceElement[] stack) {
        int first = 0;
        while (first + 1 < stack.length
                && OF_THE_JDK.matcher(stack[first + 1].getClassName()).matches()) {
            first++;
        }
        return frames(Arrays.copyOfRange(stack, first + 1 < stack.length ? first : 0, stack.length));
    }

    public static String frames(StackTraceElement[] stack) {
        StringBuilder text = new StringBuilder();
        Arrays.stream(stack)
                .limit(MAX_FRAMES)
                .forEach(frame -> text.append("\n  at ").append(withoutModule(frame)));
        return text.toString();
    }

    private static StackTraceElement withoutModule(StackTraceElement frame) {
        return new StackTraceElement(
                frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber());
    }
}
