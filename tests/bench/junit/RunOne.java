import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/** Runs one test method, and ends the JVM as soon as it has the verdict. */
public final class RunOne {
    private RunOne() {}

    public static void main(String[] args) {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        var request = LauncherDiscoveryRequestBuilder.request().selectors(DiscoverySelectors.selectMethod(args[0]));
        LauncherFactory.create().execute(request.build(), listener);
        listener.getSummary().getFailures().forEach(it -> it.getException().printStackTrace());
        Runtime.getRuntime().halt(listener.getSummary().getTestsSucceededCount() == 1 ? 0 : 1);
    }
}
