package cases.locks;

import static java.util.concurrent.TimeUnit.SECONDS;

import cases.Probe;
import java.util.Date;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

public class Topo extends Probe {
    void contend(String name, Lock theirs, Lock mine) throws InterruptedException {
        CountDownLatch isHeld = new CountDownLatch(1);
        inThread(() -> {
            theirs.lock();
            isHeld.countDown();
            after(2100, theirs).unlock();
            return null;
        });
        isHeld.await();
        timed(name + " try", () -> mine.tryLock(1, SECONDS));
        timed(name + " wait", () -> mine.tryLock(9, SECONDS));
        mine.unlock();
    }

    protected void observe() throws Exception {
        ReentrantLock fair = new ReentrantLock(true);
        contend("fair", fair, fair);
        ReentrantReadWriteLock readWrite = new ReentrantReadWriteLock();
        contend("read-write", readWrite.readLock(), readWrite.writeLock());
        StampedLock stamped = new StampedLock();
        contend("stamped", stamped.asWriteLock(), stamped.asReadLock());

        Condition condition = fair.newCondition();
        fair.lock();
        timed("awaitUntil", () -> condition.awaitUntil(new Date(System.currentTimeMillis() + 1000)));
        inThread(() -> {
            after(1000, fair).lock();
            condition.signal();
            fair.unlock();
            return null;
        });
        timed("signalled", () -> condition.await(9, SECONDS));
    }

    public static void main(String[] args) throws Exception {
        new Topo().submit();
    }
}
