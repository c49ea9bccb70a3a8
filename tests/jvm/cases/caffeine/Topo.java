package cases.caffeine;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Scheduler;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

public class Topo extends Probe {

    protected void observe() throws Exception {
        AtomicInteger loads = new AtomicInteger();
        var refreshing =
                Caffeine.newBuilder().refreshAfterWrite(1, SECONDS).build(key -> after(300, loads.incrementAndGet()));
        saw(
                "refresh",
                List.of(
                        refreshing.get("key"),
                        after(1500, refreshing).get("key"),
                        after(900, refreshing).get("key")));

        CompletableFuture<String> removal = new CompletableFuture<>();
        var expiring = Caffeine.newBuilder()
                .expireAfterWrite(1, SECONDS)
                .scheduler(Scheduler.systemScheduler())
                .removalListener((key, value, cause) -> removal.complete(key + " " + cause))
                .build();
        expiring.put("key", 1);
        saw("scheduler", removal.get(9, SECONDS));

        ExecutorService pool = Executors.newCachedThreadPool();
        var async = Caffeine.newBuilder().executor(pool).<Integer, Integer>buildAsync(key -> after(1000, key * key));
        timed("three loads", () -> async.getAll(List.of(1, 2, 3)).get());

        var bounded = Caffeine.newBuilder().maximumSize(10).build();
        IntStream.range(0, 200).forEach(n -> bounded.put(n, n));
        after(500, bounded).cleanUp();
        saw("bounded", bounded.estimatedSize());
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
