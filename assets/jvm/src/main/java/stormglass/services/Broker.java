package stormglass.services;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.TreeMap;
import stormglass.values.Out;

/** The topics and groups of the simulated Kafka. Callers hold the monitor of its {@link Services}. */
public final class Broker {
    /** The same as {@code MAX_PARTITIONS} in the engine. */
    public static final int MAX_PARTITIONS = 10_000;

    public record Header(String key, byte[] value) {}

    public record Message(byte[] key, byte[] value, long timestamp, List<Header> headers) {}

    public record Commit(long offset, String metadata) {}

    /** One of the scenario's rows that has yet to come. */
    private record Row(int partition, long time, Message message) {}

    public static final class Partition {
        public final List<Message> log = new ArrayList<>();
        public final Map<String, Commit> commits = new HashMap<>();
        /** Records whose offsets the engine has fixed, until the rows before them have come. */
        private final Map<Long, Message> placed = new HashMap<>();

        private void appendPlaced() {
            while (!placed.isEmpty() && placed.containsKey((long) log.size())) {
                log.add(placed.remove((long) log.size()));
            }
        }
    }

    public final class Topic {
        public final String name;
        public final List<Partition> partitions = new ArrayList<>();
        private final Queue<Row> coming = new ArrayDeque<>();
        private long downUntil;

        private Topic(String name) {
            this.name = name;
        }

        public boolean isDown() {
            return services.now() < downUntil;
        }

        /** When its outage ends, or else when its next row comes. */
        public long nextChange() {
            return isDown() ? downUntil : coming.isEmpty() ? Services.FOREVER : coming.peek().time;
        }
    }

    public final Map<String, Topic> topics = new TreeMap<>();

    private final Services services;
    private final Map<String, Group> groups = new HashMap<>();
    private long nextRow = Services.FOREVER;

    Broker(Services services) {
        this.services = services;
    }

    /** Null if there is none. */
    public Partition partition(String topic, int number) {
        Topic known = topics.get(topic);
        return known == null || number < 0 || number >= known.partitions.size() ? null : known.partitions.get(number);
    }

    public boolean isDown(String topic) {
        Topic known = topics.get(topic);
        return known != null && known.isDown();
    }

    /** When the next outage ends. */
    public long nextRecovery() {
        long first = Services.FOREVER;
        for (Topic topic : topics.values()) {
            first = topic.isDown() ? Math.min(first, topic.downUntil) : first;
        }
        return first;
    }

    public Group group(String id) {
        return groups.computeIfAbsent(id, unseen -> new Group(services));
    }

    // What clients do.

    /** Like a broker with its default settings, it creates a topic of one partition when that is first named. */
    public Topic topicOnDemand(String name) {
        return topics.containsKey(name) ? topics.get(name) : create(name, 1, true);
    }

    public Topic create(String name, int partitions, boolean isOnDemand) {
        restoreTopic(name, partitions);
        services.tell('t').text(name).integer(partitions).flag(isOnDemand);
        groups.values().forEach(Group::topicsChanged);
        services.changed();
        return topics.get(name);
    }

    /** Returns its offset. The caller says when it is done with {@link Services#changed}. */
    public long append(String topic, int partition, Message message, int task) {
        List<Message> log = partition(topic, partition).log;
        Out out = services.tell('p').text(topic).integer(partition).wide(log.size());
        write(write(out, message.key), message.value).wide(message.timestamp).integer(message.headers.size());
        message.headers.forEach(header -> write(out.text(header.key), header.value));
        out.integer(task);
        log.add(message);
        return log.size() - 1;
    }

    public void commit(String topic, int partition, String group, Commit commit) {
        if (!commit.equals(partition(topic, partition).commits.put(group, commit))) {
            services.tell('c')
                    .text(topic)
                    .integer(partition)
                    .text(group)
                    .wide(commit.offset)
                    .text(commit.metadata);
        }
    }

    private static Out write(Out out, byte[] bytes) {
        return bytes == null ? out.integer(-1) : out.integer(bytes.length).raw(bytes);
    }

    // What the engine says.

    public void restoreTopic(String name, int partitions) {
        Topic topic = topics.computeIfAbsent(name, Topic::new);
        while (topic.partitions.size() < partitions) {
            topic.partitions.add(new Partition());
        }
    }

    public void place(String topic, int number, long offset, Message message) {
        Partition partition = partition(topic, number);
        partition.placed.put(offset, message);
        partition.appendPlaced();
    }

    public void addRow(String topic, int partition, long time, byte[] key, byte[] value) {
        Message message = new Message(key, value, services.dateOf(time), List.of());
        topics.get(topic).coming.add(new Row(partition, time, message));
        nextRow = Math.min(nextRow, time);
    }

    public void setDownUntil(String topic, long time) {
        topics.get(topic).downUntil = time;
    }

    void appendDueRows() {
        if (services.now() < nextRow) {
            return;
        }
        nextRow = Services.FOREVER;
        for (Topic topic : topics.values()) {
            while (!topic.coming.isEmpty() && topic.coming.peek().time <= services.now()) {
                Row row = topic.coming.remove();
                Partition partition = topic.partitions.get(row.partition);
                partition.log.add(row.message);
                partition.appendPlaced();
            }
            nextRow = topic.coming.isEmpty() ? nextRow : Math.min(nextRow, topic.coming.peek().time);
        }
        services.changed();
    }
}
