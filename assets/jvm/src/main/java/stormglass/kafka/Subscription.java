package stormglass.kafka;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import stormglass.services.Group;
import stormglass.services.Group.Place;
import stormglass.services.Services;

/** A consumer's membership of its group. As with Kafka's eager assignors, a rebalance revokes everything first. */
final class Subscription {
    private final ConsumerStandIn consumer;
    private final Services services;
    private final Group group;
    private final Group.Member member = new Group.Member();
    /** Null for a pattern. */
    private Set<String> names;

    private Object listener;
    private boolean mustJoin;

    Subscription(ConsumerStandIn consumer) {
        this.consumer = consumer;
        services = consumer.services;
        synchronized (services) {
            group = services.broker.group(consumer.group);
        }
        member.instance = consumer.setting("group.instance.id");
        List<?> assignors = consumer.setting("partition.assignment.strategy");
        member.dealsRoundRobin =
                !assignors.isEmpty() && assignors.get(0).toString().endsWith("RoundRobinAssignor");
    }

    void set(Set<String> topics, Predicate<String> subscribes, Object rebalanceListener) {
        synchronized (services) {
            mustJoin |= topics == null || !topics.equals(names);
            names = topics;
            member.subscribes = subscribes;
            listener = rebalanceListener;
        }
    }

    Set<String> topics() {
        return new TreeSet<>(
                names != null
                        ? names
                        : consumer.topicNames().stream()
                                .filter(member.subscribes)
                                .toList());
    }

    /** It stays in the group for as long as a poll lasts, and for {@code max.poll.interval.ms} after that. */
    void setPolling(boolean isPolling) {
        synchronized (services) {
            group.advance();
            member.expiresAt =
                    isPolling ? Services.FOREVER : services.now() + consumer.nanosOf("max.poll.interval.ms", 300_000);
        }
    }

    /** Takes its part in a rebalance, if there is one. */
    void coordinate() {
        boolean isAwaited;
        synchronized (services) {
            group.advance();
            isAwaited = mustJoin || group.awaits(member);
        }
        if (member.isFenced) {
            throw consumer.kafka.error(
                    "FencedInstanceIdException",
                    "another consumer has joined with group.instance.id " + member.instance);
        }
        if (isAwaited) {
            consumer.autoCommit();
            revoke();
            synchronized (services) {
                mustJoin = false;
                group.join(member);
                group.advance();
            }
        }
        List<Place> granted;
        synchronized (services) {
            granted = member.granted;
            member.granted = null;
            if (granted != null) {
                consumer.assignment.replace(granted);
            }
        }
        if (granted != null && listener != null) {
            Library.call(listener, "onPartitionsAssigned", consumer.kafka.topicPartitions(granted));
        }
    }

    private void revoke() {
        Set<Object> owned = consumer.kafka.topicPartitions(consumer.assignment.places());
        boolean isMember;
        synchronized (services) {
            isMember = isMember();
        }
        try {
            if (listener != null && !owned.isEmpty()) {
                boolean isLost = !isMember && Library.has(listener, "onPartitionsLost", owned);
                Library.call(listener, isLost ? "onPartitionsLost" : "onPartitionsRevoked", owned);
            }
        } finally {
            synchronized (services) {
                consumer.assignment.replace(List.of());
            }
        }
    }

    void leave() {
        revoke();
        synchronized (services) {
            group.leave(member);
        }
    }

    // The rest needs the services' monitor.

    boolean isMember() {
        group.advance();
        return group.has(member);
    }

    /** Whether {@link #coordinate} has something to do. */
    boolean hasNews() {
        group.advance();
        return group.awaits(member) || member.granted != null;
    }

    boolean isSettled() {
        return group.has(member) && !group.isRebalancing() && member.granted == null;
    }

    long nextChange() {
        return group.nextChange();
    }

    /** The broker notices only when its heartbeats have been missing for the session's timeout. */
    void died() {
        member.expiresAt = Math.min(member.expiresAt, services.now() + consumer.nanosOf("session.timeout.ms", 45_000));
        services.changed();
    }
}
