package stormglass.threads;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** One worker under a scheduler, without an engine. */
public final class Simulation implements Scheduler.Listener, WorkerProcess.StaticWatcher {
    public static final long SECOND = 1_000_000_000;

    public interface Work {
        void run() throws Exception;
    }

    public final Scheduler scheduler;
    public final WorkerProcess process;
    /** What threads have noted, and what the scheduler has reported. */
    public final List<Object> log = Collections.synchronizedList(new ArrayList<>());

    private final SplittableRandom seeds;

    public Simulation(long seed) {
        scheduler = new Scheduler(seed, true, 0, this);
        process = new WorkerProcess(scheduler, getClass().getClassLoader(), this);
        seeds = new SplittableRandom(seed);
    }

    public Thread start(String name, Work work) {
        Thread thread = process.newThread(name, () -> {
            try {
                work.run();
            } catch (Exception error) {
                log.add(error.getClass().getSimpleName());
            }
        });
        process.start(thread, 0, seeds.nextLong());
        return thread;
    }

    /** Runs whatever is due within so many seconds, and returns the log. */
    public List<Object> run(int seconds) {
        scheduler.runUntil(() -> false, process, seconds * SECOND);
        return List.copyOf(log);
    }

    public void note(String what) {
        log.add(what + " at " + scheduler.now() / SECOND);
    }

    @Override
    public void failed(int owner, String message) {
        log.add("failed " + message);
    }

    @Override
    public void leftSimulation(int owner, String message) {
        log.add("left " + message);
    }

    @Override
    public void deadlocked(int owner, String message) {
        log.add("deadlocked " + message);
    }

    @Override
    public void initialized(Class<?> type) {}

    @Override
    public void read(String field, int task) {}
}
