package stormglass.services;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * The consumers that have subscribed under one group id. A rebalance ends once every member has joined
 * again, or has been expelled. Callers hold the monitor of its {@link Services}.
 */
public final class Group {
    /** The broker's {@code group.initial.rebalance.delay.ms}. */
    private static final long FIRST_DELAY = 3000 * Services.MILLI;

    /** Kafka's {@code TopicPartition}, whose class belongs to a worker. */
    public record Place(String topic, int partition) implements Comparable<Place> {
        @Override
        public int compareTo(Place other) {
            int byTopic = topic.compareTo(other.topic);
            return byTopic != 0 ? byTopic : Integer.compare(partition, other.partition);
        }

        @Override
        public String toString() {
            return topic + "-" + partition;
        }
    }

    public static final class Member {
        public Predicate<String> subscribes;
        public boolean dealsRoundRobin;
        /** Its {@code group.instance.id}, by which a restarted consumer takes its own place. */
        public String instance;
        /** When it is expelled, unless it polls before. */
        public long expiresAt = Services.FOREVER;
        /** What the last rebalance gave it, until it has taken that. */
        public List<Place> granted;

        /** Another consumer has joined with its instance id. */
        public boolean isFenced;

        private boolean hasJoined;
    }

    private final Services services;
    private final List<Member> members = new ArrayList<>();
    private boolean isRebalancing;
    private long notBefore;
    /** How many partitions the last rebalance shared out. */
    private int shared;

    Group(Services services) {
        this.services = services;
    }

    public boolean has(Member member) {
        return members.contains(member);
    }

    public boolean isEmpty() {
        return members.isEmpty();
    }

    public boolean isRebalancing() {
        return isRebalancing;
    }

    /** Whether it must give up its partitions and join again. */
    public boolean awaits(Member member) {
        return !has(member) || isRebalancing && !member.hasJoined;
    }

    public void join(Member member) {
        if (!has(member)) {
            notBefore = members.isEmpty() ? services.now() + FIRST_DELAY : notBefore;
            members.forEach(it -> it.isFenced = it.instance != null && it.instance.equals(member.instance));
            members.removeIf(it -> it.isFenced);
            members.add(member);
        }
        rebalance();
        member.hasJoined = true;
        member.granted = null;
        services.changed();
    }

    public void leave(Member member) {
        if (members.remove(member)) {
            rebalance();
            services.changed();
        }
    }

    void topicsChanged() {
        List<List<Place>> shares = share();
        if (shares.stream().mapToInt(List::size).sum() != shared) {
            rebalance();
        }
    }

    private void rebalance() {
        if (!isRebalancing) {
            isRebalancing = true;
            members.forEach(member -> member.hasJoined = false);
        }
    }

    /** Does what the time has brought. */
    public void advance() {
        if (members.removeIf(member -> member.expiresAt <= services.now())) {
            rebalance();
            services.changed();
        }
        if (isRebalancing && services.now() >= notBefore && members.stream().allMatch(it -> it.hasJoined)) {
            isRebalancing = false;
            List<List<Place>> shares = share();
            for (int index = 0; index < members.size(); index++) {
                members.get(index).granted = shares.get(index);
            }
            shared = shares.stream().mapToInt(List::size).sum();
            services.changed();
        }
    }

    public long nextChange() {
        long first = services.now() < notBefore ? notBefore : Services.FOREVER;
        return members.stream().mapToLong(member -> member.expiresAt).reduce(first, Math::min);
    }

    /** By member: a range of each topic, or with the round-robin assignor every so many partitions of all. */
    private List<List<Place>> share() {
        List<List<Place>> shares = new ArrayList<>();
        members.forEach(member -> shares.add(new ArrayList<>()));
        boolean isRoundRobin = members.stream().allMatch(member -> member.dealsRoundRobin);
        int dealt = 0;
        for (Broker.Topic topic : services.broker.topics.values()) {
            List<List<Place>> takers = new ArrayList<>();
            for (int index = 0; index < members.size(); index++) {
                if (members.get(index).subscribes.test(topic.name)) {
                    takers.add(shares.get(index));
                }
            }
            int count = topic.partitions.size();
            for (int taker = 0, partition = 0; taker < takers.size(); taker++) {
                int end = partition + count / takers.size() + (taker < count % takers.size() ? 1 : 0);
                for (; partition < end; partition++) {
                    takers.get(isRoundRobin ? dealt++ % takers.size() : taker).add(new Place(topic.name, partition));
                }
            }
        }
        return shares;
    }
}
