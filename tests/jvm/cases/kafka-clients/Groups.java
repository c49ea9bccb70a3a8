package cases.kafkaclients;

import static cases.kafkaclients.Clients.BRIEFLY;
import static cases.kafkaclients.Clients.numbers;
import static cases.kafkaclients.Clients.records;
import static cases.kafkaclients.Clients.until;
import static cases.kafkaclients.Clients.values;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** Checks of consumers that subscribe. */
final class Groups {
    private Groups() {}

    private record Listener(Clients it) implements ConsumerRebalanceListener {
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            it.see("assigned " + partitions.size());
        }

        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            it.see("revoked " + partitions.size());
        }

        public void onPartitionsLost(Collection<TopicPartition> partitions) {
            it.see("lost " + partitions.size());
        }
    }

    static void rebalancing(Clients it) throws Exception {
        it.create(4, "a");
        var one = it.consumer("heartbeat.interval.ms", 300);
        one.subscribe(List.of(it.topic), new Listener(it));
        long start = System.nanoTime();
        it.see(values(one, 1), System.nanoTime() - start > 2_900_000_000L, one.subscription());
        var two = it.consumer();
        two.subscribe(List.of(it.topic));
        until(() -> !two.assignment().isEmpty() && one.assignment().size() == 2, () -> {
            one.poll(BRIEFLY);
            two.poll(BRIEFLY);
        });
        it.see(Stream.of(one, two)
                .map(each -> numbers(each.assignment()).toString())
                .sorted()
                .toList());
        it.seeFailure(() -> it.assigned().commitSync(Map.of(it.first, new OffsetAndMetadata(1))));
        two.close();
        until(() -> one.assignment().size() == 4, () -> one.poll(BRIEFLY));
        one.unsubscribe();
        it.see(one.assignment());
    }

    static void slowMember(Clients it) throws Exception {
        it.create(1, "a");
        var consumer = it.consumer("max.poll.interval.ms", 2000, "heartbeat.interval.ms", 300);
        consumer.subscribe(Pattern.compile(it.topic.substring(0, 6) + ".*"), new Listener(it));
        records(consumer, 1);
        Thread.sleep(4000);
        it.seeFailure(consumer::commitSync);
        it.see(values(consumer, 1));
        consumer.close();
    }
}
