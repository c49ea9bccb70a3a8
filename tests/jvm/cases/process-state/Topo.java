package cases.processstate;

import cases.Numbers;
import cases.Stage;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.storm.Config;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.Utils;

/** Leaves callbacks, a queued job, a shutdown hook and a default handler behind as its worker dies. */
public class Topo extends Stage {
    protected void process(Tuple input) {
        boolean hadHandler = Thread.getDefaultUncaughtExceptionHandler() != null;
        Thread.UncaughtExceptionHandler handler =
                (thread, error) -> finish(input, hadHandler + " " + error.getMessage());
        Thread.setDefaultUncaughtExceptionHandler(handler);
        Thread hook = new Thread();
        Runtime.getRuntime().addShutdownHook(hook);

        // System properties belong to the JVM, not to a worker.
        ExecutorService pool = Executors.newSingleThreadExecutor();
        CompletableFuture.runAsync(() -> Utils.sleep(2000), pool).exceptionally(error -> {
            System.setProperty("late", "callback");
            return null;
        });
        long began = System.currentTimeMillis();
        pool.submit(() -> {
            if (System.currentTimeMillis() - began < 2000) {
                System.setProperty("late", "job");
            }
        });
        pool.execute(() -> {
            throw new IllegalStateException(
                    Runtime.getRuntime().removeShutdownHook(hook) + " " + System.getProperty("late"));
        });
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit(new Numbers(1), new Config());
    }
}
