package stormglass.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Runs a test method inside stormglass, once for each seed, and fails with the lowest seed that fails. The method takes
 * a {@link Simulation}.
 *
 * <p>It runs in another JVM, on the run's clock, with new classes for each seed. {@code -Dstormglass.seed=N} runs one
 * seed, and {@code -Dstormglass.debug=PORT} waits there for a Java debugger.
 */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Test
@ExtendWith(StormglassExtension.class)
public @interface StormglassTest {
    /** How many, from 0 on. {@code -Dstormglass.seeds=N} overrides it. */
    int seeds() default 1;

    /** {@code storm}, {@code jstorm}, {@code flink} or {@code flink2}. */
    String runtime() default "storm";

    /** Whether each worker has static fields of its own, as on a cluster. Otherwise all share the test's. */
    boolean isolated() default false;
}
