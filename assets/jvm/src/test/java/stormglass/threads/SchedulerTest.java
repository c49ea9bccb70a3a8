package stormglass.threads;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import stormglass.jdk.Hooks;

class SchedulerTest {
    private final Simulation run = new Simulation(1);

    @Test
    void waitsEndInTheOrderOfTheirDeadlines() {
        run.start("sleeper", () -> {
            Hooks.sleep(600_000);
            run.note("slept");
        });
        run.start("poller", () -> run.note("polled " + new LinkedBlockingQueue<>().poll(30, SECONDS)));
        assertEquals(List.of("polled null at 30"), run.run(100));
        assertEquals(List.of("polled null at 30", "slept at 600"), run.run(1000));
    }

    @Test
    void aSignalOrAnInterruptEndsAWaitEarly() {
        CountDownLatch latch = new CountDownLatch(1);
        run.start("waiter", () -> run.note("latch " + latch.await(50, SECONDS)));
        Thread sleeper = run.start("sleeper", () -> Hooks.sleep(500_000));
        run.start("waker", () -> {
            Hooks.sleep(2000);
            latch.countDown();
            Hooks.sleep(1000);
            sleeper.interrupt();
        });
        assertEquals(List.of("latch true at 2", "InterruptedException"), run.run(10));
    }

    private static List<Object> interleaving(long seed) {
        Simulation run = new Simulation(seed);
        for (String name : List.of("a", "b", "c")) {
            run.start(name, () -> {
                for (int turn = 0; turn < 5; turn++) {
                    Hooks.mayYield();
                    run.log.add(name);
                }
            });
        }
        return run.run(1);
    }

    @Test
    void theSeedAloneChoosesTheOrderOfThreads() {
        assertEquals(15, interleaving(3).size());
        assertEquals(interleaving(3), interleaving(3));
        assertTrue(LongStream.range(0, 20)
                        .mapToObj(SchedulerTest::interleaving)
                        .distinct()
                        .count()
                > 10);
    }

    @Test
    void aLoopThatOnlySpinsLetsTimePass() {
        AtomicBoolean isSet = new AtomicBoolean();
        AtomicLong turns = new AtomicLong();
        run.start("spinner", () -> {
            while (!isSet.get()) {
                turns.incrementAndGet();
                Hooks.onSpinWait();
            }
            run.note("saw it");
        });
        run.start("setter", () -> {
            Hooks.sleep(1000);
            isSet.set(true);
        });
        assertEquals(List.of("saw it at 1"), run.run(2));
        assertTrue(turns.get() < 1_000_000, turns + " turns");
    }

    @Test
    void aCycleOfLocksIsReportedWithEachThread() {
        List<Lock> locks = List.of(new ReentrantLock(), new ReentrantLock());
        for (int first : new int[] {0, 1}) {
            run.start("locker " + first, () -> {
                locks.get(first).lock();
                Hooks.sleep(1000);
                locks.get(1 - first).lock();
            });
        }
        String report = run.run(5).toString();
        assertTrue(
                report.startsWith("[deadlocked") && report.contains("locker 0") && report.contains("locker 1"), report);
        run.process.kill();
    }

    @Test
    void aKilledWorkersThreadsNeverGoOn() {
        Thread sleeper = run.start("sleeper", () -> {
            run.note("began");
            Hooks.sleep(5000);
            run.note("woke");
        });
        run.run(1);
        run.process.kill();
        assertEquals(List.of("began at 0"), run.run(10));
        assertEquals(Thread.State.TERMINATED, sleeper.getState());
    }
}
