package stormglass.host;

import static stormglass.jdk.Simulated.FOREVER;

import java.util.List;
import java.util.Map;
import stormglass.threads.SimulatedThread;
import stormglass.values.Out;

/** Ends each reply with what the engine must know to go on: who is blocked, and who needs a step when. */
final class Progress {
    private static final long MILLI = 1_000_000;
    private static final long SECOND = 1000 * MILLI;
    /** A run waits for a task's threads for so long after the task last had work. */
    private static final long LONGEST_SILENCE = 300 * SECOND;
    /** After that it waits only for a few more timers, within this time: housekeeping never ends. */
    private static final long LONGEST_TIMER = 3600 * SECOND;

    private static final int MOST_IDLE_TIMERS = 3;
    /** A call that has waited so long without a timeout may be waiting for ever. */
    private static final long SUSPICIOUS_WAIT = SECOND;

    private static final int MOST_THREADS_SHOWN = 4;

    /** The same as {@code ThreadStatus} in the engine. {@code next} is in nanoseconds. */
    record Status(long next, boolean isAwaited, boolean isBlocked, boolean isReal) {
        static final Status IDLE = new Status(FOREVER, false, false, false);

        Status withoutTimer() {
            return new Status(FOREVER, false, isBlocked, isReal);
        }
    }

    private final Run run;
    private final Map<Integer, Task> tasks;

    Progress(Run run, Map<Integer, Task> tasks) {
        this.run = run;
        this.tasks = tasks;
    }

    void report() {
        Out reply = run.reply();
        Task asked = run.asked;
        reply.integer(asked.takeCallCount());
        run.serviceLink.report(reply, tasks);
        if (!run.scheduler.hasSuspended() && !run.hasOtherNews && asked.coordinator == null) {
            asked.flush(reply, false);
            return;
        }
        run.hasOtherNews = false;
        for (Task task : tasks.values()) {
            task.nextDue = FOREVER;
        }
        run.scheduler.forEachDue((owner, dueAt) -> {
            Task task = dueAt == FOREVER ? null : tasks.get(owner);
            if (task != null) {
                task.nextDue = Math.min(task.nextDue, dueAt);
            }
        });
        Status status = statusOf(asked);
        asked.flush(reply, status.isBlocked);
        if (!status.equals(asked.told)) {
            asked.told = status;
            long micros = status.next == FOREVER ? -1 : (status.next - 1) / 1000 + 1;
            reply.tag('t')
                    .wide(micros)
                    .flag(status.isAwaited)
                    .flag(status.isBlocked)
                    .flag(status.isReal);
        }
        for (Task task : tasks.values()) {
            if (task != asked && task.told.next > run.engineTime && needsStep(task, statusOf(task))) {
                task.told = new Status(run.engineTime, true, task.told.isBlocked, task.told.isReal);
                task.needsStep = false;
                reply.tag('w').integer(task.number);
            }
        }
    }

    private boolean needsStep(Task task, Status status) {
        Status told = task.told;
        boolean isSooner = status.next < told.next && !status.isReal;
        boolean isNowAwaited = task.coordinator != null && status.isAwaited && !told.isAwaited;
        return isSooner
                || isNowAwaited
                || task.needsStep
                || task.hasNews()
                || status.isBlocked != told.isBlocked
                || status.isReal != told.isReal;
    }

    private Status statusOf(Task task) {
        Status own = statusOfThreads(task);
        Coordinator coordinator = task.coordinator;
        if (coordinator == null) {
            return own;
        } else if (coordinator.isAwaited()) {
            return new Status(Math.min(own.next, coordinator.awaitedUntil()), true, own.isBlocked, own.isReal);
        }
        // It must wake from its sleep to take a verdict.
        boolean isMidway = own.isBlocked && own.isAwaited && coordinator.task.getPendingCount() > 0;
        return new Status(own.next, isMidway, own.isBlocked, own.isReal);
    }

    private Status statusOfThreads(Task task) {
        long now = run.engineTime;
        boolean isBlocked = task.isBlocked();
        if (run.scheduler.isReal()) {
            // Nothing tells when a real thread has news, so the engine asks: less often as silence grows.
            long silence = now - (isBlocked ? task.calledAt : task.busyAt);
            return new Status(now + Math.max(isBlocked ? MILLI / 5 : MILLI, silence / 16), isBlocked, isBlocked, true);
        }
        long next = task.nextDue;
        SimulatedThread caller = task.executor.thread;
        boolean isCalling = isBlocked && caller.owner == task.number;
        if (isCalling && !caller.waitsForOthers()) {
            return new Status(next, true, true, false);
        }
        long check = isCalling ? checkOn(task, caller) : FOREVER;
        if (next != FOREVER && next != task.lastTimer && next - task.busyAt > LONGEST_SILENCE) {
            task.lastTimer = next;
            task.idleTimers++;
        }
        boolean isAwaited = run.settings.hasEndTime
                || run.test.sleepsInStepsOf(task.number)
                || check != FOREVER
                || next - task.busyAt <= (task.idleTimers > MOST_IDLE_TIMERS ? LONGEST_SILENCE : LONGEST_TIMER);
        next = Math.min(next, check);
        return new Status(next, isAwaited && next != FOREVER, isBlocked, false);
    }

    /** Reports a call that seems to wait for ever. Otherwise returns when to look at it again. */
    private long checkOn(Task task, SimulatedThread caller) {
        long waited = run.engineTime - caller.waitingSince();
        if (task.isReportedStuck) {
            return FOREVER;
        } else if (waited < SUSPICIOUS_WAIT) {
            return caller.waitingSince() + SUSPICIOUS_WAIT;
        }
        List<SimulatedThread> threads = run.scheduler.threadsOf(caller.process);
        if (waited < LONGEST_SILENCE && !threads.stream().allMatch(SimulatedThread::waitsForOthers)) {
            return caller.waitingSince() + LONGEST_SILENCE;
        }
        StringBuilder stacks = new StringBuilder(caller.describe());
        threads.stream()
                .filter(it -> it != caller && it.owner == task.number)
                .limit(MOST_THREADS_SHOWN)
                .forEach(it -> stacks.append("\n").append(it.describe()));
        task.reportStuck(stacks.toString());
        return FOREVER;
    }
}
