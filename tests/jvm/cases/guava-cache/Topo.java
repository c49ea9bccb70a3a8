package cases.guavacache;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import com.google.common.base.Stopwatch;
import com.google.common.base.Suppliers;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.apache.storm.utils.Utils;

public class Topo extends Probe {

    protected void observe() throws Exception {
        AtomicInteger loads = new AtomicInteger();
        List<String> removed = new ArrayList<>();
        LoadingCache<String, Integer> cache = CacheBuilder.newBuilder()
                .expireAfterWrite(2, SECONDS)
                .removalListener(gone -> removed.add(gone.getValue() + " " + gone.getCause()))
                .build(CacheLoader.from(loads::incrementAndGet));
        Supplier<Integer> memo = Suppliers.memoizeWithExpiration(new AtomicInteger()::incrementAndGet, 2, SECONDS);
        saw("first", List.of(cache.get("key"), memo.get()));
        Stopwatch watch = Stopwatch.createStarted();
        Thread.sleep(1000);
        saw("after one", List.of(cache.get("key"), memo.get()));
        Uninterruptibles.sleepUninterruptibly(2, SECONDS);
        saw("after three", List.of(cache.get("key"), memo.get()));
        saw("stopwatch", watch.elapsed(SECONDS));
        saw("removed", removed);

        LoadingCache<String, Integer> slow = CacheBuilder.newBuilder().build(CacheLoader.from(() -> {
            Utils.sleep(1000);
            return loads.incrementAndGet();
        }));
        inThread(() -> slow.get("key"));
        timed("two threads, one load", () -> slow.get("key"));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
