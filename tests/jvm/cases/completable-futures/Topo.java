package cases.completablefutures;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

public class Topo extends Probe {
    static CompletableFuture<String> later(int seconds, String value) {
        return CompletableFuture.supplyAsync(() -> value, CompletableFuture.delayedExecutor(seconds, SECONDS));
    }

    protected void observe() throws Exception {
        ExecutorService pool = Executors.newCachedThreadPool();
        timed("orTimeout", () -> new CompletableFuture<>().orTimeout(1, SECONDS).get());
        timed(
                "completeOnTimeout",
                () -> new CompletableFuture<>()
                        .completeOnTimeout("default", 1, SECONDS)
                        .join());
        timed("get", () -> new CompletableFuture<>().get(1, SECONDS));
        timed(
                "combine",
                () -> later(1, "a")
                        .thenCombineAsync(later(2, "b"), String::concat, pool)
                        .join());
        timed(
                "compose",
                () -> later(1, "a")
                        .thenComposeAsync(first -> later(1, first + "b"))
                        .join());
        timed(
                "anyOf",
                () -> CompletableFuture.anyOf(later(3, "slow"), later(1, "quick"))
                        .join());
        timed(
                "failure",
                () -> later(1, "x")
                        .thenApply(Integer::parseInt)
                        .exceptionally(error -> -1)
                        .join());
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
