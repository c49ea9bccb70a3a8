package conformance;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.storm.generated.InvalidTopologyException;

/** Keeps a few cases running side by side in one cluster until all are recorded. */
public final class Batches {
    /** JStorm's first timeout takes over two minutes. */
    private static final long STALL_MS = 200_000;

    /** A Storm or JStorm local cluster. */
    public interface Cluster {
        void submit(Case source) throws Exception;

        void kill(Case source) throws Exception;
    }

    private Batches() {}

    public static void record(List<Case> cases, Cluster cluster, String system, int atOnce) throws Exception {
        Deque<Case> waiting = new ArrayDeque<>(cases);
        List<Case> running = new ArrayList<>();
        long progressMs = Journal.nowMs();
        while (!waiting.isEmpty() || !running.isEmpty()) {
            if (!waiting.isEmpty() && running.size() < atOnce) {
                Case next = waiting.remove();
                if (isAccepted(next, cluster)) {
                    running.add(next);
                } else {
                    next.save(system, "refused");
                }
            }
            for (Case source : new ArrayList<>(running)) {
                String status = source.journal.status();
                if (status != null) {
                    source.save(system, status);
                    cluster.kill(source);
                    running.remove(source);
                    progressMs = Journal.nowMs();
                }
            }
            if (Journal.nowMs() - progressMs > STALL_MS) {
                throw new BadCase(running.get(0).name + " does not end; give it an `until`");
            }
            Thread.sleep(250);
        }
    }

    /** Only the system's verdict on the topology is a refusal. Any other failure ends the recording. */
    private static boolean isAccepted(Case source, Cluster cluster) throws Exception {
        try {
            cluster.submit(source);
            return true;
        } catch (Exception error) {
            for (Throwable cause = error; cause != null; cause = cause.getCause()) {
                if (cause instanceof InvalidTopologyException) {
                    source.journal.note("refusal", ((InvalidTopologyException) cause).get_msg());
                    return false;
                }
            }
            throw error;
        }
    }
}
