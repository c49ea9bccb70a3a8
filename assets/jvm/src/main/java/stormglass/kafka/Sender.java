package stormglass.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import stormglass.jdk.Hooks;
import stormglass.services.Broker;
import stormglass.services.Group.Place;
import stormglass.services.Services;

/**
 * A producer's own thread. A request takes time on its way to the broker, and the response on its way back,
 * so a worker's death can lose a record that was sent, or the callback of one that was written.
 */
final class Sender {
    private static final long ONE_WAY = Services.MILLI / 2;

    record Pending(
            Place place,
            Broker.Message message,
            int size,
            long sentAt,
            Object callback,
            CompletableFuture<Object> result) {}

    private record Outcome(Pending pending, long offset, String timeout) {}

    private final ProducerStandIn producer;
    private final Services services;
    private final Thread thread;
    private final long linger;
    private final long deliveryTimeout;
    // The services' monitor guards the rest.
    private final List<Pending> queue = new ArrayList<>();
    /** Those in the queue, and those whose callbacks are still to come. */
    private int unfinished;

    private long bufferedBytes;
    private int flushes;
    private boolean isClosed;

    Sender(ProducerStandIn producer, String name) {
        this.producer = producer;
        services = producer.services;
        linger = producer.nanosOf("linger.ms", 0);
        deliveryTimeout = producer.nanosOf("delivery.timeout.ms", 120_000);
        thread = new Thread(this::run, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Blocks while the buffer is full. */
    void add(Pending pending) {
        long room = producer.<Long>setting("buffer.memory") - pending.size;
        producer.await(() -> bufferedBytes <= room, producer.nanosOf("max.block.ms", 60_000), "the buffer had room");
        synchronized (services) {
            queue.add(pending);
            unfinished++;
            bufferedBytes += pending.size;
            if (queue.size() == 1 || !isSendable(queue.get(0)) || isBatchFull()) {
                services.changed();
            }
        }
    }

    void flush(long timeout) {
        if (Hooks.currentThread() == thread) {
            throw producer.kafka.error(
                    "common.KafkaException", "KafkaProducer.flush() within a callback would deadlock");
        }
        synchronized (services) {
            flushes++;
            services.changed();
        }
        services.await(() -> unfinished == 0, () -> Services.FOREVER, services.after(timeout));
        synchronized (services) {
            flushes--;
        }
        producer.throwIfInterrupted();
    }

    /** What is not sent in time fails. */
    void close(long timeout) {
        if (Hooks.currentThread() != thread) {
            flush(timeout);
        }
        synchronized (services) {
            isClosed = true;
            services.changed();
        }
    }

    private boolean isSendable(Pending pending) {
        return producer.isAvailable(pending.place);
    }

    private boolean isBatchFull() {
        return linger > 0 && bufferedBytes >= producer.<Integer>setting("batch.size");
    }

    private void run() {
        while (awaitWork()) {
            pause(ONE_WAY);
            List<Outcome> outcomes = write();
            pause(ONE_WAY);
            outcomes.forEach(this::complete);
            synchronized (services) {
                unfinished -= outcomes.size();
                services.changed();
            }
        }
        for (Pending pending : queue) {
            finish(pending, -1, producer.kafka.error("common.KafkaException", "Producer is closed forcefully."));
        }
    }

    private void pause(long span) {
        for (long end = services.after(span); services.clock() < end; Thread.interrupted()) {
            LockSupport.parkNanos(end - services.clock());
        }
    }

    /** Returns false once it is closed. */
    private boolean awaitWork() {
        Thread.interrupted();
        services.await(() -> isClosed || !queue.isEmpty(), () -> Services.FOREVER, Services.FOREVER);
        long oldest;
        synchronized (services) {
            if (queue.isEmpty()) {
                return !isClosed;
            }
            oldest = queue.get(0).sentAt;
        }
        services.await(() -> isClosed || flushes > 0 || isBatchFull(), () -> Services.FOREVER, oldest + linger);
        services.await(
                () -> isClosed || queue.stream().anyMatch(this::isSendable),
                services.broker::nextRecovery,
                oldest + deliveryTimeout);
        return !isClosed;
    }

    /** Writes what can be written, and gives up on what has waited too long. */
    private List<Outcome> write() {
        List<Outcome> outcomes = new ArrayList<>();
        synchronized (services) {
            queue.removeIf(pending -> {
                long waited = services.clock() - pending.sentAt;
                if (isSendable(pending)) {
                    Place place = pending.place;
                    long offset =
                            services.broker.append(place.topic(), place.partition(), pending.message, producer.task);
                    outcomes.add(new Outcome(pending, offset, null));
                } else if (waited >= deliveryTimeout) {
                    String timeout = "Expiring 1 record(s) for " + pending.place + ":" + waited / Services.MILLI
                            + " ms has passed since batch creation";
                    outcomes.add(new Outcome(pending, -1, timeout));
                } else {
                    return false;
                }
                bufferedBytes -= pending.size;
                return true;
            });
            services.changed();
        }
        return outcomes;
    }

    private void complete(Outcome outcome) {
        finish(
                outcome.pending,
                outcome.offset,
                outcome.timeout == null ? null : producer.kafka.error("TimeoutException", outcome.timeout));
    }

    private void finish(Pending pending, long offset, RuntimeException error) {
        boolean isAcknowledged = !"0".equals(producer.setting("acks"));
        Object metadata = producer.metadataOf(
                pending.place, isAcknowledged ? offset : -1, error == null ? pending.message : null);
        try {
            if (pending.callback != null) {
                Library.call(pending.callback, "onCompletion", metadata, error);
            }
        } catch (RuntimeException thrown) {
            // Kafka logs it, and goes on.
            System.out.println("a producer's callback threw " + thrown);
        }
        if (error == null) {
            pending.result.complete(metadata);
        } else {
            pending.result.completeExceptionally(error);
        }
    }
}
