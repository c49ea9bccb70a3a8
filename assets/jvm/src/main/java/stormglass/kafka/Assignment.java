package stormglass.kafka;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import stormglass.services.Broker;
import stormglass.services.Group.Place;
import stormglass.services.Services;

/** The partitions of one consumer, and where it stands in each. Callers hold the services' monitor. */
final class Assignment {
    private static final long UNKNOWN = -1;

    /** Where a consumer without a position begins. */
    enum Start {
        COMMITTED,
        EARLIEST,
        LATEST
    }

    static final class Cursor {
        long position = UNKNOWN;
        Start start = Start.COMMITTED;
        boolean isPaused;
        /** The offset after the last record that a poll has returned, at its highest. */
        long delivered;
        /** The position that the engine knows. */
        private long told = UNKNOWN;

        boolean hasPosition() {
            return position != UNKNOWN;
        }

        void startAt(Start where) {
            position = UNKNOWN;
            start = where;
        }
    }

    /** Consecutive records of one partition. */
    record Fetched(Place place, long offset, List<Broker.Message> messages) {}

    private final ConsumerStandIn consumer;
    private final TreeMap<Place, Cursor> cursors = new TreeMap<>();
    /** Null for {@code auto.offset.reset=none}. */
    private final Start reset;
    /** The next fetch begins after this one, so that no partition starves. */
    private Place lastFetched;

    Assignment(ConsumerStandIn consumer, String reset) {
        this.consumer = consumer;
        this.reset = reset.equalsIgnoreCase("none")
                ? null
                : reset.equalsIgnoreCase("earliest") ? Start.EARLIEST : Start.LATEST;
    }

    Set<Place> places() {
        return cursors.keySet();
    }

    Cursor cursor(Place place) {
        Cursor cursor = cursors.get(place);
        if (cursor == null) {
            throw new IllegalStateException("No current assignment for partition " + place);
        }
        return cursor;
    }

    /** Partitions that it keeps also keep their positions. */
    void replace(Collection<Place> places) {
        cursors.entrySet().removeIf(entry -> {
            boolean isLeft = !places.contains(entry.getKey());
            if (isLeft && entry.getValue().told != UNKNOWN) {
                tell(entry.getKey(), UNKNOWN);
            }
            return isLeft;
        });
        places.forEach(place -> cursors.putIfAbsent(place, new Cursor()));
    }

    /** Tells the engine of the positions that have changed. */
    void report() {
        cursors.forEach((place, cursor) -> {
            if (cursor.hasPosition() && cursor.position != cursor.told && consumer.partition(place) != null) {
                cursor.told = cursor.position;
                tell(place, cursor.position);
            }
        });
    }

    private void tell(Place place, long position) {
        consumer.services
                .tell('r')
                .text(place.topic())
                .integer(place.partition())
                .integer(consumer.task)
                .text(consumer.groupName())
                .wide(position)
                .wide(consumer.uncommittedLimit);
    }

    /** Gives a position to each partition that has none, if it can be reached. */
    void resolve() {
        List<Place> lacking = new ArrayList<>();
        cursors.forEach((place, cursor) -> {
            if (cursor.hasPosition() || !consumer.isAvailable(place)) {
                return;
            }
            Broker.Partition partition = consumer.partition(place);
            Broker.Commit commit = cursor.start == Start.COMMITTED ? partition.commits.get(consumer.group) : null;
            Start start = cursor.start == Start.COMMITTED ? reset : cursor.start;
            if (commit != null) {
                cursor.position = commit.offset();
            } else if (start != null) {
                cursor.position = start == Start.EARLIEST ? 0 : partition.log.size();
            } else {
                lacking.add(place);
            }
        });
        if (!lacking.isEmpty()) {
            throw consumer.kafka.error(
                    "clients.consumer.NoOffsetForPartitionException", consumer.kafka.topicPartitions(lacking));
        }
    }

    /** Up to so many records. The caller moves the positions, as it hands records out. */
    List<Fetched> fetch(int most) {
        resolve();
        List<Place> order = new ArrayList<>(
                lastFetched == null
                        ? Set.of()
                        : cursors.tailMap(lastFetched, false).keySet());
        order.addAll(
                lastFetched == null
                        ? cursors.keySet()
                        : cursors.headMap(lastFetched, true).keySet());
        List<Fetched> fetched = new ArrayList<>();
        for (Place place : order) {
            Cursor cursor = cursors.get(place);
            if (most == 0 || cursor.isPaused || !consumer.isAvailable(place)) {
                continue;
            }
            List<Broker.Message> log = consumer.partition(place).log;
            if (cursor.position > log.size() && reset == null) {
                Object offsets = Map.of(consumer.kafka.topicPartition(place), cursor.position);
                throw consumer.kafka.error("clients.consumer.OffsetOutOfRangeException", offsets);
            } else if (cursor.position > log.size()) {
                cursor.position = reset == Start.EARLIEST ? 0 : log.size();
            }
            int first = (int) cursor.position;
            int count = Math.min(most, log.size() - first);
            if (count > 0) {
                fetched.add(new Fetched(place, first, List.copyOf(log.subList(first, first + count))));
                most -= count;
                lastFetched = place;
            }
        }
        return fetched;
    }

    /** Whether a fetch would do anything. */
    boolean canFetch() {
        return cursors.entrySet().stream()
                .anyMatch(entry -> consumer.isAvailable(entry.getKey())
                        && (!entry.getValue().hasPosition() || !entry.getValue().isPaused && isBehind(entry)));
    }

    private boolean isBehind(Map.Entry<Place, Cursor> entry) {
        Broker.Partition partition = consumer.partition(entry.getKey());
        return partition != null && entry.getValue().position != partition.log.size();
    }

    boolean hasUnread() {
        for (Map.Entry<Place, Cursor> entry : cursors.entrySet()) {
            if (isBehind(entry)) {
                return true;
            }
        }
        return false;
    }

    boolean hasUncommitted() {
        for (Map.Entry<Place, Cursor> entry : cursors.entrySet()) {
            if (consumer.group != null && entry.getValue().delivered > 0) {
                Broker.Commit commit =
                        consumer.partition(entry.getKey()).commits.get(consumer.group);
                if (commit == null || commit.offset() < entry.getValue().delivered) {
                    return true;
                }
            }
        }
        return false;
    }

    /** When one of its topics next gets a row, or comes back. */
    long nextChange() {
        long first = Services.FOREVER;
        for (Place place : cursors.keySet()) {
            Broker.Topic topic = consumer.broker.topics.get(place.topic());
            first = topic == null ? first : Math.min(first, topic.nextChange());
        }
        return first;
    }

    /** What a commit without offsets commits. */
    Map<Place, Broker.Commit> consumed() {
        Map<Place, Broker.Commit> offsets = new TreeMap<>();
        cursors.forEach((place, cursor) -> {
            if (cursor.hasPosition()) {
                offsets.put(place, new Broker.Commit(cursor.position, ""));
            }
        });
        return offsets;
    }
}
