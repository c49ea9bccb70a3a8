package stormglass.bridge;

import java.util.List;

/** JStorm's {@code ICollectorCallback}. Code overrides the method of the version that it was built for. */
public interface CollectorCallback {
    /** JStorm 2.2. */
    default void execute(String stream, List<Integer> tasks, List<?> values) {
        execute(tasks);
    }

    /** JStorm 2.1. */
    default void execute(List<Integer> tasks) {}
}
