package stormglass.services;

import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.storm.generated.DRPCExceptionType;
import org.apache.storm.generated.DRPCExecutionException;
import org.apache.storm.generated.DRPCRequest;

/** The requests that await an answer. Each goes to one spout task, once. */
public final class DrpcServer {
    /** The engine numbers its own requests from 1. The other half is drpc.rs. */
    private static final long FIRST_OF_CLIENTS = 1L << 32;

    private static final class Request {
        long id;
        String function;
        String args;
        long time;
        boolean isTaken;
        String result;
        DRPCExecutionException failure;
        boolean isAnswered;
    }

    /** One task's fetching of one function. */
    private final class Fetcher implements Services.Source {
        private final String function;

        Fetcher(String function) {
            this.function = function;
        }

        @Override
        public boolean isOpen() {
            return first(function) != null && first(function).time <= services.now();
        }

        @Override
        public long nextInput() {
            return first(function) == null || isOpen() ? Services.FOREVER : first(function).time;
        }

        @Override
        public void taskDied() {
            fetchers.values().removeIf(it -> it == this);
        }
    }

    private final Services services;
    private final long timeout;
    private final Map<Long, Request> open = new HashMap<>();
    private final Map<String, Queue<Request>> queues = new HashMap<>();
    /** By task and function. */
    private final Map<String, Fetcher> fetchers = new HashMap<>();

    private long nextId = FIRST_OF_CLIENTS;

    DrpcServer(Services services, long timeout) {
        this.services = services;
        this.timeout = timeout;
    }

    /** Takes a request that the engine knows of. The caller holds the monitor. */
    public void add(long id, String function, String args, long time) {
        Request request = new Request();
        request.id = id;
        request.function = function;
        request.args = args;
        request.time = time;
        nextId = Math.max(nextId, id + 1);
        open.put(id, request);
        Comparator<Request> byTime =
                Comparator.<Request>comparingLong(it -> it.time).thenComparingLong(it -> it.id);
        queues.computeIfAbsent(function, unseen -> new PriorityQueue<>(byTime)).add(request);
    }

    /** A spout in an earlier JVM took it. */
    public void markTaken(long id, boolean isAnswered) {
        Request request = isAnswered ? open.remove(id) : open.get(id);
        request.isTaken = true;
    }

    private Request first(String function) {
        Queue<Request> queue = queues.get(function);
        while (queue != null && !queue.isEmpty() && (queue.peek().isTaken || isLate(queue.peek()))) {
            queue.remove();
        }
        return queue == null ? null : queue.peek();
    }

    private boolean isLate(Request request) {
        return services.now() >= request.time + timeout;
    }

    String execute(String function, String args) throws DRPCExecutionException {
        Request request;
        synchronized (services) {
            long id = nextId;
            add(id, function, args, services.now());
            request = open.get(id);
            services.tell('q')
                    .wide(id)
                    .text(function)
                    .text(args == null ? "" : args)
                    .wide(request.time / 1000);
            services.changed();
        }
        // A client that waits on a socket ignores interrupts.
        boolean isInterrupted = false;
        long deadline = services.after(timeout);
        while (!services.await(() -> request.isAnswered, () -> Services.FOREVER, deadline) && Thread.interrupted()) {
            isInterrupted = true;
        }
        if (isInterrupted) {
            stormglass.jdk.Hooks.currentThread().interrupt();
        }
        if (!request.isAnswered || request.failure != null) {
            throw request.isAnswered ? request.failure : failure("Timed Out", DRPCExceptionType.SERVER_TIMEOUT);
        }
        return request.result;
    }

    static DRPCExecutionException failure(String message, DRPCExceptionType type) {
        DRPCExecutionException failure = new DRPCExecutionException(message);
        failure.set_type(type);
        return failure;
    }

    /** An empty id means that there is none. */
    DRPCRequest fetch(String function, int task) {
        synchronized (services) {
            Fetcher fetcher = fetchers.computeIfAbsent(task + " " + function, unseen -> {
                Fetcher added = new Fetcher(function);
                services.clients.add(new Services.Client(task, added));
                services.tell('s').text(function).integer(task);
                return added;
            });
            if (!fetcher.isOpen()) {
                return new DRPCRequest("", "");
            }
            Request request = first(function);
            request.isTaken = true;
            services.tell('f').wide(request.id).text(function).integer(task);
            return new DRPCRequest(request.args, Long.toString(request.id));
        }
    }

    /** Only the first answer counts, and only in time. */
    void answer(String id, String result, DRPCExecutionException failure) {
        synchronized (services) {
            Request request = id != null && id.matches("\\d{1,18}") ? open.remove(Long.valueOf(id)) : null;
            if (request != null && !isLate(request)) {
                request.isAnswered = true;
                request.isTaken = true;
                request.result = result;
                request.failure = failure;
                String text = String.valueOf(failure == null ? result : failure.get_msg());
                services.tell('a')
                        .wide(request.id)
                        .text(request.function)
                        .flag(failure == null)
                        .text(text)
                        .wide(services.now() / 1000);
                services.changed();
            }
        }
    }
}
