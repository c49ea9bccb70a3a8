package stormglass.junit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** Makes a test case of each scenario and trace that {@code stormglass test --exec} finds. Put it on an empty method. */
@Documented
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(ScenariosExtension.class)
public @interface StormglassScenarios {
    /** Folders or files, from the module's own folder. */
    String[] value() default "src/test/stormglass";

    /** How many, from 0 on. {@code -Dstormglass.seeds=N} overrides it. */
    int seeds() default 1;
}
