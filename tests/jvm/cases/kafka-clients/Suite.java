package cases.kafkaclients;

import static cases.kafkaclients.Clients.nameOf;
import static cases.kafkaclients.Clients.values;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Uses Kafka's clients, and says what it saw. The same code runs on the simulated broker and on a real one. */
public final class Suite {
    private interface Check {
        void run(Clients clients) throws Exception;
    }

    private Suite() {}

    /** {@code begin} returns once the topic {@code outage} is down, and {@code end} once it is back. */
    public static void run(
            String servers, Clients.Action begin, Clients.Action end, BiConsumer<String, String> report) {
        Map<String, Check> checks = new LinkedHashMap<>();
        checks.put("partitioning", Producing::partitioning);
        checks.put("record-contents", Producing::recordContents);
        checks.put("callbacks", Producing::callbacks);
        checks.put("refused-sends", Producing::refusedSends);
        checks.put("on-demand", Producing::topicsOnDemand);
        checks.put("admin", Producing::admin);
        checks.put("starting-points", Consuming::startingPoints);
        checks.put("seeking", Consuming::seeking);
        checks.put("times", Consuming::times);
        checks.put("pausing", Consuming::pausing);
        checks.put("waiting", Consuming::waiting);
        checks.put("commits", Consuming::commits);
        checks.put("automatic-commits", Consuming::automaticCommits);
        checks.put("unreadable", Consuming::unreadable);
        checks.put("misuse", Consuming::misuse);
        checks.put("rebalancing", Groups::rebalancing);
        checks.put("slow-member", Groups::slowMember);
        checks.put("outage", clients -> outage(clients, begin, end));
        checks.forEach((name, check) -> {
            Clients clients = new Clients(servers, name);
            try (clients) {
                check.run(clients);
            } catch (Exception broken) {
                clients.see("the check broke: " + broken);
            }
            report.accept(name, String.join(" | ", clients.seen));
        });
    }

    private static void outage(Clients it, Clients.Action begin, Clients.Action end) throws Exception {
        var patient = it.producer();
        patient.send(new ProducerRecord<>(it.topic, "before")).get();
        var hasty = it.producer("delivery.timeout.ms", 2000, "request.timeout.ms", 1500);
        hasty.partitionsFor(it.topic);
        var consumer = it.assigned();
        it.see(values(consumer, 1));

        begin.run();
        var held = patient.send(new ProducerRecord<>(it.topic, "during"));
        it.seeFailure(
                () -> hasty.send(new ProducerRecord<>(it.topic, "expires"), (where, error) -> it.see(nameOf(error)))
                        .get());
        it.seeFailure(() -> it.producer("max.block.ms", 500)
                .send(new ProducerRecord<>(it.topic, "no metadata"))
                .get());
        it.see(
                consumer.poll(Duration.ofMillis(500)).count(),
                consumer.position(it.first),
                consumer.partitionsFor(it.topic).size());
        it.seeFailure(() -> consumer.commitSync(Duration.ofMillis(500)));
        it.seeFailure(() -> consumer.endOffsets(List.of(it.first), Duration.ofMillis(500)));
        it.see(held.isDone());

        end.run();
        it.see(held.get().offset(), values(consumer, 1));
    }
}
