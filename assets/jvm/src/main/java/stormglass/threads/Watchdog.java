package stormglass.threads;

import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import stormglass.jdk.Carrier;
import stormglass.jdk.Jdk;

/** Notices threads that hold a run up in real time. It counts its own rounds, so a suspended JVM is not late. */
public final class Watchdog {
    private static final long ROUND_MILLIS = 100;
    /** A thread that really waits for so long waits for something that the scheduler cannot see. */
    private static final int LONGEST_REAL_WAIT = 30;

    /** For each process, the seconds that a call may take. */
    private static final Map<WorkerProcess, Double> LIMITS = new ConcurrentHashMap<>();

    private final Map<SimulatedThread, Sighting> sightings = new WeakHashMap<>();
    private final Runnable onRunaway;

    private static final class Sighting {
        int activity;
        int rounds;
        int waitingRounds;
        long processorTime;
    }

    private Watchdog(Runnable onRunaway) {
        this.onRunaway = onRunaway;
    }

    /** {@code onRunaway} hears of a killed call that goes on computing, which only the end of the JVM stops. */
    public static void start(Runnable onRunaway) {
        Watchdog watchdog = new Watchdog(onRunaway);
        Scheduler.onCarrier(() -> {
            while (true) {
                Jdk.park(ROUND_MILLIS * 1_000_000);
                LIMITS.forEach((process, limit) -> process.threads().forEach(it -> watchdog.look(it, limit)));
            }
        });
    }

    public static void watch(WorkerProcess process, double seconds) {
        LIMITS.put(process, seconds);
    }

    public static void forget(WorkerProcess process) {
        LIMITS.remove(process);
    }

    private void look(SimulatedThread thread, double limit) {
        Scheduler scheduler = thread.scheduler;
        Carrier carrier = thread.carrier;
        // On the wall clock only calls have a limit, and their waits count.
        boolean isAtWork = scheduler.isReal() ? thread.isExecutor() : !thread.isSuspended();
        Sighting sighting = sightings.computeIfAbsent(thread, unseen -> new Sighting());
        int activity = scheduler.isReal() ? thread.calls : thread.calls + thread.turns;
        if (carrier == null || thread.isDead || !isAtWork || sighting.activity != activity) {
            sighting.activity = activity;
            sighting.rounds = 0;
            sighting.waitingRounds = 0;
            return;
        }
        boolean isWaiting = carrier.mounted == thread
                && (carrier.getState() != Thread.State.RUNNABLE || awaitsInitializer(thread, carrier, sighting));
        sighting.waitingRounds = isWaiting ? sighting.waitingRounds + 1 : 0;
        double seconds = thread.patience > 0 ? thread.patience : limit;
        if (++sighting.rounds * ROUND_MILLIS >= seconds * 1000) {
            String span =
                    java.math.BigDecimal.valueOf(seconds).stripTrailingZeros().toPlainString();
            scheduler.listener.failed(
                    thread.owner, "a call did not return within " + span + "s" + Stacks.frames(thread.stack()));
            synchronized (scheduler) {
                thread.kill();
            }
            Jdk.park(ROUND_MILLIS * 1_000_000);
            if (thread.carrier != null) {
                onRunaway.run();
            }
            scheduler.release(thread);
        } else if (sighting.waitingRounds >= LONGEST_REAL_WAIT && !scheduler.isReal()) {
            scheduler.listener.leftSimulation(
                    thread.owner, "waited for something outside the run" + Stacks.fromCaller(thread.stack()));
            scheduler.leaveSimulation();
        }
    }

    /** The JVM calls a thread runnable that waits for a class to be initialized. */
    @SuppressWarnings("deprecation")
    private static boolean awaitsInitializer(SimulatedThread thread, Carrier carrier, Sighting sighting) {
        if (!thread.scheduler.hasSuspendedInitializer(thread.process)) {
            return false;
        }
        long earlier = sighting.processorTime;
        sighting.processorTime = ManagementFactory.getThreadMXBean().getThreadCpuTime(carrier.getId());
        return sighting.processorTime == earlier;
    }
}
