package stormglass.submit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import stormglass.load.JdbcDrivers;
import stormglass.load.WorkerLoader;
import stormglass.threads.Scheduler;
import stormglass.threads.Stacks;
import stormglass.threads.Watchdog;
import stormglass.threads.WorkerProcess;
import stormglass.values.Wire;

/**
 * A question about each of some items, asked while a scenario is loaded. It has a fixed seed and date, so that a
 * scenario's rows are the same each time. The other half is import.rs.
 */
final class Query implements Scheduler.Listener {
    /** 2024-01-01T00:00:00Z. */
    private static final long EPOCH = TimeUnit.SECONDS.toNanos(1_704_067_200);

    static final Map<String, UnaryOperator<Object>> KINDS = Map.of("objects", Recipe::describe, "survey", Survey::of);

    /** Empty if all went well. */
    private final CompletableFuture<String> trouble = new CompletableFuture<>();

    private final List<Object> answers = new ArrayList<>();

    private Query() {}

    /** {@code answers} holds an {@code answer} or an {@code error} for each item. */
    static Map<String, Object> run(List<Object> request, double seconds) {
        return new Query().ask(KINDS.get(request.get(0)), Wire.as(request.get(1)), seconds);
    }

    private Map<String, Object> ask(UnaryOperator<Object> question, List<Object> items, double seconds) {
        Scheduler scheduler = new Scheduler(0, true, EPOCH, this);
        WorkerProcess process = new WorkerProcess(scheduler, new WorkerLoader(0), new StaticFields(Map.of()));
        Watchdog.watch(process, seconds);
        process.start(process.newThread("main", () -> answerAll(question, items)), 0, 0)
                .mustNotBePreempted();
        scheduler.runUntil(trouble::isDone, process, TimeUnit.MINUTES.toNanos(1));
        process.kill();
        Watchdog.forget(process);
        JdbcDrivers.forget(process.loader);
        String problem = trouble.getNow("a call did not return");
        return problem.isEmpty() ? Map.of("answers", answers) : Map.of("error", problem);
    }

    private void answerAll(UnaryOperator<Object> question, List<Object> items) {
        for (Object item : items) {
            Map<String, Object> answer = new HashMap<>();
            try {
                answer.put("answer", question.apply(item));
            } catch (RuntimeException | LinkageError error) {
                answer.put("error", Stacks.describe(error));
            }
            answers.add(answer);
        }
        trouble.complete("");
    }

    @Override
    public void failed(int owner, String message) {
        trouble.complete(message);
    }

    @Override
    public void leftSimulation(int owner, String message) {}

    @Override
    public void deadlocked(int owner, String message) {
        failed(owner, message);
    }
}
