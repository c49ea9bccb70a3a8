package stormglass.junit;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeTestExecutionCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;
import org.junit.platform.commons.support.AnnotationSupport;
import org.opentest4j.AssertionFailedError;

/** Tests all the scenarios of a {@link StormglassScenarios} at once, and then reports each as a case of its own. */
final class ScenariosExtension implements TestTemplateInvocationContextProvider {
    @Override
    public boolean supportsTestTemplate(ExtensionContext context) {
        return AnnotationSupport.isAnnotated(context.getTestMethod(), StormglassScenarios.class);
    }

    @Override
    public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(ExtensionContext context) {
        StormglassScenarios settings = AnnotationSupport.findAnnotation(
                        context.getTestMethod(), StormglassScenarios.class)
                .orElseThrow();
        return new TestCommand(context)
                .run(List.of(settings.value()), settings.seeds()).stream().map(Case::new);
    }

    private record Case(Outcome outcome) implements TestTemplateInvocationContext, BeforeTestExecutionCallback {
        @Override
        public String getDisplayName(int index) {
            return outcome.name();
        }

        @Override
        public List<Extension> getAdditionalExtensions() {
            return List.of(this);
        }

        @Override
        public void beforeTestExecution(ExtensionContext context) {
            System.out.print(outcome.remarks());
            if (outcome.failure() != null) {
                throw new AssertionFailedError(outcome.name() + ": " + outcome.failure());
            }
        }
    }
}
