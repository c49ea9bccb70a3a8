package cases.kafkaclients;

import static cases.kafkaclients.Clients.BRIEFLY;
import static cases.kafkaclients.Clients.nameOf;
import static cases.kafkaclients.Clients.records;
import static cases.kafkaclients.Clients.until;
import static cases.kafkaclients.Clients.values;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RecordDeserializationException;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

/** Checks of a consumer that is assigned its partitions. */
final class Consuming {
    private static final Duration LONG = Duration.ofSeconds(30);

    private Consuming() {}

    static void startingPoints(Clients it) throws Exception {
        it.create(1, "a", "b", "c");
        it.see(
                it.assigned().position(it.first),
                it.assigned("auto.offset.reset", "latest").position(it.first));
        it.seeFailure(() -> it.assigned("auto.offset.reset", "none").position(it.first));
        it.see(it.assigned().committed(Set.of(it.first)));
        it.assigned().commitSync(Map.of(it.first, new OffsetAndMetadata(1, "{\"id\":7}")));
        var consumer = it.assigned("auto.offset.reset", "none");
        it.see(consumer.committed(Set.of(it.first)).get(it.first).metadata(), values(consumer, 2));
    }

    static void seeking(Clients it) throws Exception {
        it.create(1, "a", "b", "c");
        var consumer = it.assigned("max.poll.records", 2);
        it.see(values(consumer, 1), consumer.position(it.first), consumer.currentLag(it.first));
        consumer.seek(it.first, 1);
        it.see(values(consumer, 1));
        consumer.seekToBeginning(List.of());
        it.see(consumer.position(it.first));
        consumer.seekToEnd(List.of(it.first));
        it.see(consumer.position(it.first));
        consumer.seek(it.first, 99);
        it.see(consumer.position(it.first), values(consumer, 1));
        var strict = it.assigned("auto.offset.reset", "none");
        strict.seek(it.first, 99);
        it.seeFailure(() -> records(strict, 1));
        it.see(consumer.beginningOffsets(List.of(it.first)), consumer.endOffsets(List.of(it.first)));
    }

    static void times(Clients it) throws Exception {
        it.create(1);
        long start = System.currentTimeMillis();
        for (int offset = 0; offset < 3; offset++) {
            it.producer()
                    .send(new ProducerRecord<>(it.topic, 0, start + 10 * offset, "k", "v"))
                    .get();
        }
        var consumer = it.consumer();
        var found = consumer.offsetsForTimes(Map.of(it.first, start + 5)).get(it.first);
        it.see(found.offset(), found.timestamp() - start, consumer.offsetsForTimes(Map.of(it.first, start + 21)));
    }

    static void pausing(Clients it) throws Exception {
        it.create(1, "a");
        var consumer = it.assigned();
        consumer.pause(List.of(it.first));
        long start = System.nanoTime();
        it.see(
                consumer.poll(Duration.ofMillis(500)).count(),
                System.nanoTime() - start > 490_000_000,
                consumer.paused());
        consumer.resume(List.of(it.first));
        it.see(values(consumer, 1), consumer.paused());
    }

    static void waiting(Clients it) throws Exception {
        it.create(1);
        var consumer = it.assigned();
        var producer = it.producer();
        var soon = CompletableFuture.delayedExecutor(1, TimeUnit.SECONDS);
        soon.execute(() -> producer.send(new ProducerRecord<>(it.topic, "late")));
        long start = System.nanoTime();
        it.see(consumer.poll(LONG).count(), System.nanoTime() - start < LONG.toNanos() / 2);
        soon.execute(() -> {
            it.seeFailure(consumer::assignment);
            consumer.wakeup();
        });
        it.seeFailure(() -> consumer.poll(LONG));
        Thread.currentThread().interrupt();
        it.seeFailure(() -> consumer.poll(LONG));
        it.see(Thread.interrupted());
    }

    static void commits(Clients it) throws Exception {
        it.create(1, "a", "b", "c");
        var consumer = it.assigned("max.poll.records", 1);
        var watcher = it.consumer();
        records(consumer, 1);
        consumer.commitSync();
        it.see(watcher.committed(Set.of(it.first)).get(it.first).offset());
        records(consumer, 1);
        Thread caller = Thread.currentThread();
        consumer.commitAsync((offsets, error) ->
                it.see(offsets.get(it.first).offset(), nameOf(error), Thread.currentThread() == caller));
        it.see("returned");
        until(() -> it.seen.size() > 2, () -> consumer.poll(BRIEFLY));
        it.seeFailure(() -> consumer.commitSync(Map.of(it.first, new OffsetAndMetadata(1, "x".repeat(5000)))));
        consumer.close();
        it.see(watcher.committed(Set.of(it.first)).get(it.first).offset());
    }

    static void automaticCommits(Clients it) throws Exception {
        it.create(1, "a", "b", "c");
        var watcher = it.consumer();
        var closing =
                it.assigned("enable.auto.commit", true, "auto.commit.interval.ms", 600_000, "max.poll.records", 1);
        records(closing, 1);
        it.see(watcher.committed(Set.of(it.first)));
        closing.close();
        it.see(watcher.committed(Set.of(it.first)).get(it.first).offset());
        var polling = it.assigned("enable.auto.commit", true, "auto.commit.interval.ms", 300);
        it.see(values(polling, 2));
        polling.poll(Duration.ofSeconds(3));
        it.see(watcher.committed(Set.of(it.first)).get(it.first).offset());
    }

    static void unreadable(Clients it) throws Exception {
        it.create(1, "0001", "not four bytes", "0002");
        var settings = it.settings("auto.offset.reset", "earliest");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new IntegerDeserializer())) {
            consumer.assign(List.of(it.first));
            it.see(values(consumer, 1));
            it.seeFailure(() -> records(consumer, 1));
            try {
                records(consumer, 1);
            } catch (RecordDeserializationException again) {
                it.see(again.offset());
                consumer.seek(again.topicPartition(), again.offset() + 1);
            }
            it.see(values(consumer, 1));
        }
    }

    static void misuse(Clients it) throws Exception {
        it.create(1);
        var consumer = it.consumer();
        it.seeFailure(() -> consumer.poll(BRIEFLY));
        it.seeFailure(() -> consumer.position(it.first));
        it.seeFailure(() -> consumer.seek(it.first, 0));
        it.seeFailure(() -> consumer.pause(List.of(it.first)));
        TopicPartition absent = new TopicPartition(it.topic, 9);
        consumer.assign(List.of(it.first, absent));
        it.seeFailure(() -> consumer.seek(it.first, -1));
        it.seeFailure(() -> consumer.position(absent, Duration.ofSeconds(1)));
        it.seeFailure(() -> consumer.subscribe(List.of(it.topic)));
        consumer.close();
        it.seeFailure(consumer::assignment);
        it.seeFailure(() -> it.assigned("group.id", null).commitSync());
        it.seeFailure(() -> it.consumer("auto.offset.reset", "oldest"));
    }
}
