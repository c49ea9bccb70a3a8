package stormglass.host;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;
import stormglass.services.DrpcStandIn;
import stormglass.threads.SimulatedThread;
import stormglass.threads.Stacks;

/** The one thread that makes all calls into some tasks of a component, and what those tasks share. */
final class Executor {
    /** Starting loads classes, which is slow however quick the later calls are. */
    private static final double LEAST_TIME_TO_START = 60;

    /** A row of calls into one task. */
    interface Calls {
        /** Makes the next one, and returns whether another may follow. */
        boolean makeNext() throws Exception;
    }

    final SimulatedThread thread;
    /** Its tasks get this very map, and Storm reads the tick period from it after they are prepared. */
    final Map<String, Object> config;

    final Map<String, Object> data = new HashMap<>();
    final AtomicBoolean isPrepared = new AtomicBoolean();

    private final Worker worker;
    private final double timeout;
    /** The engine prepares all tasks in one step, although the first may block. */
    private final Queue<Runnable> backlog = new ArrayDeque<>();

    private boolean isBusy;

    Executor(Worker worker, Task first, Map<String, Object> description) {
        this.worker = worker;
        config = DrpcStandIn.withServers(worker.contexts.configOf(description));
        timeout = (Double) description.get("timeout");
        int tasks = (Integer) description.get("executor_tasks");
        String name = "Thread-" + first.number + "-" + first.component + "-executor[" + first.id + ", "
                + (first.id + tasks - 1) + "]";
        thread = worker.process.newExecutor(name, first.number, worker.run.workers.nextSeed());
    }

    /** Makes up to {@code count} calls, and none after one that blocks. Returns whether this carrier still leads. */
    boolean call(Task task, int count, Calls calls) {
        task.callBegins();
        synchronized (this) {
            if (isBusy) {
                backlog.add(() -> make(task, 1, calls));
                return true;
            }
            isBusy = true;
        }
        thread.owner = task.number;
        return worker.run.scheduler.run(
                thread,
                () -> {
                    make(task, count, calls);
                    for (Runnable next = nextInBacklog(); next != null; next = nextInBacklog()) {
                        next.run();
                    }
                },
                worker.run.successor);
    }

    private synchronized Runnable nextInBacklog() {
        if (thread.isAbandoned()) {
            backlog.clear();
        }
        isBusy = !backlog.isEmpty();
        return backlog.poll();
    }

    private void make(Task task, int count, Calls calls) {
        thread.owner = task.number;
        thread.watcher = task;
        thread.patience = task.isOpen ? timeout : Math.max(timeout, LEAST_TIME_TO_START);
        try {
            task.metrics.collectDue();
            for (int made = 1; ; made++) {
                thread.beginCall();
                boolean mayGoOn = calls.makeNext();
                if (!mayGoOn || made == count || !worker.run.scheduler.isLeading(thread)) {
                    break;
                }
                task.separateCalls();
            }
        } catch (Throwable error) {
            thread.throwIfDead();
            task.judgeStatics();
            thread.fail(Stacks.describe(error));
        }
        task.judgeStatics();
        task.callEnds();
    }

    synchronized SimulatedThread threadForClosing(Task task) {
        boolean isTaken = isBusy || thread.isDead();
        isBusy = true;
        return isTaken ? worker.process.newExecutor("shutdown", task.number, 0) : thread;
    }
}
