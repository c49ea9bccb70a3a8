package cases.synchronizers;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Exchanger;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;

public class Topo extends Probe {

    protected void observe() throws Exception {
        Semaphore permits = new Semaphore(2);
        CountDownLatch done = new CountDownLatch(4);
        for (int n = 0; n < 4; n++) {
            inThread(() -> {
                permits.acquire();
                after(1000, permits).release();
                done.countDown();
                return null;
            });
        }
        timed("four jobs on two permits", () -> done.await(9, SECONDS));
        CyclicBarrier barrier = new CyclicBarrier(2);
        inThread(() -> after(1000, barrier).await());
        timed("barrier", barrier::await);
        timed("barrier alone", () -> barrier.await(1, SECONDS));
        saw("broken", barrier.isBroken());
        Phaser phaser = new Phaser(2);
        inThread(() -> after(1000, phaser).arrive());
        timed("phaser", phaser::arriveAndAwaitAdvance);
        Exchanger<String> exchanger = new Exchanger<>();
        inThread(() -> after(1000, exchanger).exchange("theirs"));
        timed("exchanger", () -> exchanger.exchange("mine"));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
