package cases.threadpools;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;

public class Topo extends Probe {

    protected void observe() throws Exception {
        ThreadPoolExecutor pool = new ThreadPoolExecutor(0, 2, 1, SECONDS, new SynchronousQueue<>());
        List<Callable<String>> jobs = List.of(() -> after(9000, "slow"), () -> after(1000, "quick"));
        timed(
                "invokeAll",
                () -> pool.invokeAll(jobs, 2, SECONDS).stream()
                        .map(Future::isCancelled)
                        .toList());
        saw(
                "idle threads",
                List.of(after(200, pool).getPoolSize() > 0, after(1800, pool).getPoolSize() > 0));
        ExecutorCompletionService<String> service = new ExecutorCompletionService<>(pool);
        jobs.forEach(service::submit);
        timed("a third job", () -> pool.submit(() -> "room"));
        timed("first to complete", () -> service.take().get());
        pool.shutdown();
        timed("shutdown", () -> pool.awaitTermination(1, SECONDS));
        pool.shutdownNow();
        timed("shutdownNow", () -> pool.awaitTermination(1, SECONDS));
        timed("Storm's shared executor", () -> context.getSharedExecutor().invokeAny(jobs));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
