package cases.guavaconcurrent;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import com.google.common.util.concurrent.Futures;
import com.google.common.util.concurrent.Monitor;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.RateLimiter;
import com.google.common.util.concurrent.SettableFuture;
import com.google.common.util.concurrent.SimpleTimeLimiter;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

public class Topo extends Probe {

    protected void observe() throws Exception {
        ScheduledExecutorService pool = Executors.newScheduledThreadPool(3);
        RateLimiter limiter = RateLimiter.create(2);
        timed("five permits at two a second", () -> {
            for (int n = 0; n < 5; n++) {
                limiter.acquire();
            }
            return limiter.tryAcquire();
        });
        timed(
                "time limiter",
                () -> SimpleTimeLimiter.create(pool).callWithTimeout(() -> after(9000, "late"), 1, SECONDS));
        var listening = MoreExecutors.listeningDecorator(pool);
        timed(
                "all as list",
                () -> Futures.allAsList(
                                listening.submit(() -> after(2000, "a")), listening.submit(() -> after(1000, "b")))
                        .get());
        timed(
                "with timeout",
                () -> Futures.withTimeout(SettableFuture.create(), 1, SECONDS, pool)
                        .get());
        Monitor monitor = new Monitor();
        timed("guard", () -> monitor.enterWhen(monitor.newGuard(() -> false), 1, SECONDS));
        timed("shutdown", () -> MoreExecutors.shutdownAndAwaitTermination(pool, 4, SECONDS));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
