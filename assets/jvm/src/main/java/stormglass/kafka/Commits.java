package stormglass.kafka;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import stormglass.services.Broker.Commit;
import stormglass.services.Group;
import stormglass.services.Group.Place;
import stormglass.services.Services;

/** How one consumer commits: at once, with a callback, or by itself every so often. */
final class Commits {
    /** The broker's {@code offset.metadata.max.bytes}. */
    private static final int LONGEST_METADATA = 4096;

    private final ConsumerStandIn consumer;
    private final Services services;
    private final boolean isAutomatic;
    /** Kafka calls these from the consumer's own thread, in a later call. */
    private final Queue<Runnable> callbacks = new ArrayDeque<>();

    private long nextAutomatic;

    Commits(ConsumerStandIn consumer) {
        this.consumer = consumer;
        services = consumer.services;
        isAutomatic = consumer.group != null && consumer.<Boolean>setting("enable.auto.commit");
        postpone();
    }

    private void postpone() {
        long interval = Math.max(consumer.nanosOf("auto.commit.interval.ms", 5000), Services.MILLI);
        nextAutomatic = isAutomatic ? services.after(interval) : Services.FOREVER;
    }

    long nextAutomatic() {
        return nextAutomatic;
    }

    /** A failure is only logged by Kafka, and the next attempt makes up for it. */
    void automatically() {
        if (isAutomatic) {
            postpone();
            attempt(offsetsIn(new Object[0]));
        }
    }

    void runCallbacks() {
        while (!callbacks.isEmpty()) {
            callbacks.remove().run();
        }
    }

    void sync(Object[] arguments) {
        Map<Place, Commit> offsets = offsetsIn(arguments);
        runCallbacks();
        consumer.awaitLeaders(offsets.keySet(), consumer.timeoutIn(arguments), "successfully committing offsets");
        RuntimeException failure = attempt(offsets);
        if (failure != null) {
            throw failure;
        }
    }

    void async(Object[] arguments) {
        Map<Place, Commit> offsets = offsetsIn(arguments);
        runCallbacks();
        RuntimeException failure = attempt(offsets);
        Object callback = arguments.length == 0 ? null : arguments[arguments.length - 1];
        if (callback != null) {
            Map<Object, Object> given = new HashMap<>();
            offsets.forEach((place, it) -> given.put(
                    consumer.kafka.topicPartition(place),
                    consumer.kafka.make("clients.consumer.OffsetAndMetadata", it.offset(), it.metadata())));
            callbacks.add(() -> Library.call(callback, "onComplete", given, failure));
        }
    }

    /** Those that a call names, or else the consumer's positions. */
    private Map<Place, Commit> offsetsIn(Object[] arguments) {
        if (arguments.length == 0 || !(arguments[0] instanceof Map<?, ?> given)) {
            synchronized (services) {
                return consumer.assignment.consumed();
            }
        }
        Map<Place, Commit> offsets = new TreeMap<>();
        given.forEach((partition, it) -> {
            String metadata = Library.call(it, "metadata");
            offsets.put(
                    Library.place(partition),
                    new Commit(Library.<Long>call(it, "offset"), metadata == null ? "" : metadata));
        });
        return offsets;
    }

    /** Returns why it failed, or null. */
    private RuntimeException attempt(Map<Place, Commit> offsets) {
        synchronized (services) {
            Group group = services.broker.group(consumer.group);
            group.advance();
            if (offsets.isEmpty()) {
                return null;
            } else if (consumer.subscription == null ? !group.isEmpty() : !consumer.subscription.isMember()) {
                return consumer.kafka.error("clients.consumer.CommitFailedException");
            } else if (!offsets.keySet().stream().allMatch(consumer::isAvailable)) {
                return consumer.kafka.error(
                        "clients.consumer.RetriableCommitFailedException", "The topic is not available");
            } else if (offsets.values().stream().anyMatch(it -> it.metadata().length() > LONGEST_METADATA)) {
                return consumer.kafka.error(
                        "OffsetMetadataTooLarge", "The metadata field of the offset request was too large.");
            }
            offsets.forEach(
                    (place, it) -> services.broker.commit(place.topic(), place.partition(), consumer.group, it));
            return null;
        }
    }
}
