package cases.rxjava;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import io.reactivex.rxjava3.core.Observable;
import io.reactivex.rxjava3.schedulers.Schedulers;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

public class Topo extends Probe {

    protected void observe() throws Exception {
        // Its classes and threads take a while to start.
        Observable.timer(0, SECONDS).blockingSubscribe();
        timed(
                "interval",
                () -> Observable.interval(500, TimeUnit.MILLISECONDS)
                        .take(4)
                        .toList()
                        .blockingGet());
        timed("timeout", () -> Observable.never().timeout(1, SECONDS).blockingFirst());
        timed(
                "parallel calls",
                () -> Observable.range(1, 8)
                        .flatMap(n ->
                                Observable.fromCallable(() -> after(1000, n)).subscribeOn(Schedulers.io()))
                        .reduce(0, Integer::sum)
                        .blockingGet());
        AtomicInteger tries = new AtomicInteger();
        timed(
                "retries",
                () -> Observable.fromCallable(() -> 6 / (tries.incrementAndGet() / 3))
                        .retryWhen(errors -> errors.delay(1, SECONDS))
                        .blockingFirst());
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
