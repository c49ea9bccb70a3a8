package stormglass.flink;

import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.runtime.rest.util.RestClientException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.ExceptionUtils;

/**
 * The client behind {@code stormglass submit}. Its arguments are the jars to upload. It reads
 * Flink's settings as one line of JSON, reports in lines of JSON, and cancels the job when its
 * input ends.
 */
public final class Submit {
    private static final long PROGRESS_MILLIS = 500;
    private static final PrintStream EVENTS = new PrintStream(
            new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)), false, StandardCharsets.UTF_8);

    private Submit() {}

    public static void main(String[] arguments) throws IOException {
        // Whatever an embedded job prints must not mix with the events.
        System.setOut(System.err);
        try {
            run(arguments);
        } catch (Exception | LinkageError error) {
            if (ExceptionUtils.findThrowable(error, JobCancellationException.class)
                    .isPresent()) {
                report("cancelled", Map.of());
            } else {
                report("failed", Map.of("reason", reason(error)));
            }
        }
        System.exit(0);
    }

    private static void run(String[] jarsToUpload) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Configuration settings = new Configuration();
        Values.decodeMap(Values.JSON.readTree(input.readLine()))
                .forEach((key, value) -> settings.setString(key, value.toString()));
        settings.set(
                PipelineOptions.JARS,
                Stream.of(jarsToUpload)
                        .map(jar -> Path.of(jar).toUri().toString())
                        .toList());
        CompletableFuture<Void> inputEnded =
                CompletableFuture.runAsync(() -> input.lines().forEach(line -> {}), work -> new Thread(work).start());
        StreamExecutionEnvironment environment = Job.build(StreamExecutionEnvironment::new, settings);
        if (inputEnded.isDone()) {
            report("cancelled", Map.of());
            return;
        }
        JobClient job = environment.executeAsync(Plan.JOB.name());
        // Input that ended during the upload cancels even a job that was to be detached.
        boolean detaches = settings.getString("execution.attached", "true").equals("false") && !inputEnded.isDone();
        report("submitted", Map.of("id", job.getJobID().toString(), "detached", detaches));
        if (detaches) {
            return;
        }
        inputEnded.whenComplete((ended, error) -> job.cancel());
        Map<String, Object> accumulators = follow(job).getAllAccumulatorResults();
        for (Map.Entry<String, Object> entry : accumulators.entrySet()) {
            if (entry.getValue() instanceof List<?> report) {
                reportReceived(Integer.parseInt(entry.getKey().split(" ")[1]), (byte[]) report.get(0));
            }
        }
        report("finished", Map.of("counters", counters(accumulators)));
    }

    private static JobExecutionResult follow(JobClient job) throws Exception {
        CompletableFuture<JobExecutionResult> result = job.getJobExecutionResult();
        while (true) {
            try {
                return result.get(PROGRESS_MILLIS, TimeUnit.MILLISECONDS);
            } catch (TimeoutException stillRunning) {
                reportProgress(job);
            }
        }
    }

    private static void reportProgress(JobClient job) throws IOException, InterruptedException {
        try {
            String state = job.getJobStatus().get(1, TimeUnit.SECONDS).name();
            Map<String, Object> accumulators = job.getAccumulators().get(1, TimeUnit.SECONDS);
            report("progress", Map.of("state", state, "counters", counters(accumulators)));
        } catch (ExecutionException | TimeoutException | IllegalStateException unanswered) {
            // The job is starting or ending, or the cluster is gone. Its result will tell which.
        }
    }

    private static Map<String, Object> counters(Map<String, Object> accumulators) {
        Map<String, Object> counters = new HashMap<>(accumulators);
        counters.values().removeIf(value -> !(value instanceof Long));
        return counters;
    }

    private static void reportReceived(int task, byte[] tuples) throws IOException {
        report("collected", Map.of("task", task));
        try (BufferedReader lines = CollectingOperator.read(tuples)) {
            lines.lines()
                    .forEach(tuple -> EVENTS.println("{\"received\":{\"task\":" + task + ",\"tuple\":" + tuple + "}}"));
        }
    }

    /** A component's own failure or the cluster's HTTP error if there is one, and otherwise the deepest cause. */
    private static String reason(Throwable error) {
        String own = Subtask.Failure.class.getName() + ": ";
        Throwable deepest = error;
        for (Throwable cause = error; cause != null; cause = cause.getCause()) {
            // What comes from a remote cluster keeps its class only as the start of its text.
            if (cause.toString().startsWith(own)) {
                return cause.toString().replace(own, "");
            }
            if (cause instanceof RestClientException refusal) {
                return "the cluster answered: " + refusal.getHttpResponseStatus() + " " + refusal.getMessage();
            }
            deepest = cause;
        }
        StackTraceElement[] stack = deepest.getStackTrace();
        boolean isMute = deepest.getMessage() == null && stack.length > 1;
        return isMute ? deepest + " at " + stack[0] + " in " + stack[1] : deepest.toString();
    }

    private static void report(String event, Map<String, Object> details) throws IOException {
        EVENTS.println(Values.JSON.writeValueAsString(Map.of(event, details)));
        EVENTS.flush();
    }
}
