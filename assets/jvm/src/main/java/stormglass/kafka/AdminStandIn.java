package stormglass.kafka;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import stormglass.services.Broker;
import stormglass.services.Group.Place;
import stormglass.values.Wire;

/** An {@code Admin}. Its futures are complete when they are returned, so it is the call that waits out an outage. */
final class AdminStandIn extends ClientStandIn {
    private static final String ADMIN = "clients.admin.";

    AdminStandIn(Class<?> client, Library kafka, Object config) {
        super(client, kafka, config);
    }

    @Override
    public Object invoke(String method, Object[] arguments) {
        return switch (method) {
            case "close" -> null;
            case "metrics" -> Map.of();
            case "listTopics" -> kafka.make(ADMIN + "ListTopicsResult", future(this::listings));
            case "createTopics" -> createTopics((Collection<?>) arguments[0], arguments[1]);
            case "describeTopics" -> describeTopics(arguments[0]);
            case "listOffsets" -> listOffsets((Map<?, ?>) arguments[0]);
            case "listConsumerGroupOffsets" -> groupOffsets(arguments[0]);
            default -> throw notModelled("." + method);
        };
    }

    private Object future(Supplier<Object> result) {
        Object future = kafka.make("common.internals.KafkaFutureImpl");
        try {
            Library.call(future, "complete", result.get());
        } catch (RuntimeException error) {
            if (!kafka.type("common.errors.ApiException").isInstance(error)) {
                throw error;
            }
            Library.call(future, "completeExceptionally", error);
        }
        return future;
    }

    private int requireTopic(String topic) {
        int count = partitionCount(topic, false);
        if (count == 0) {
            throw kafka.error("UnknownTopicOrPartitionException", "This server does not host this topic-partition.");
        }
        return count;
    }

    private Object listings() {
        Map<String, Object> listings = new HashMap<>();
        for (String name : topicNames()) {
            listings.put(name, kafka.makeFirst(ADMIN + "TopicListing", new Object[] {name, false}, new Object[] {
                name, null, false
            }));
        }
        return listings;
    }

    private Object createTopics(Collection<?> topics, Object options) {
        Map<String, Object> futures = new HashMap<>();
        for (Object topic : topics) {
            String name = Library.call(topic, "name");
            int given = Library.call(topic, "numPartitions");
            futures.put(
                    name,
                    future(() -> create(name, given == -1 ? 1 : given, Library.call(options, "shouldValidateOnly"))));
        }
        return kafka.make(ADMIN + "CreateTopicsResult", futures);
    }

    private Object create(String name, int partitions, boolean isTrial) {
        if (partitionCount(name, false) > 0) {
            throw kafka.error("TopicExistsException", "Topic '" + name + "' already exists.");
        } else if (partitions < 1 || partitions > Broker.MAX_PARTITIONS) {
            throw kafka.error(
                    "InvalidPartitionsException", "A topic has from 1 to " + Broker.MAX_PARTITIONS + " partitions.");
        } else if (!isTrial) {
            synchronized (services) {
                broker.create(name, partitions, false);
            }
        }
        String type = ADMIN + "CreateTopicsResult$TopicMetadataAndConfig";
        Object none = kafka.make(ADMIN + "Config", List.of());
        return kafka.type(type) == null
                ? null
                : kafka.makeFirst(type, new Object[] {null, partitions, 1, none}, new Object[] {partitions, 1, none});
    }

    private Object describeTopics(Object topics) {
        if (!(topics instanceof Collection || Library.has(topics, "topicNames"))) {
            throw notModelled(".describeTopics by id");
        }
        Map<String, Object> futures = new HashMap<>();
        for (String name : Wire.<Collection<String>>as(
                topics instanceof Collection ? topics : Library.call(topics, "topicNames"))) {
            futures.put(name, future(() -> {
                List<Object> partitions = new ArrayList<>();
                for (int number = 0; number < requireTopic(name); number++) {
                    partitions.add(
                            kafka.make("common.TopicPartitionInfo", number, node(), List.of(node()), List.of(node())));
                }
                return kafka.make(ADMIN + "TopicDescription", name, false, partitions);
            }));
        }
        return kafka.makeFirst(ADMIN + "DescribeTopicsResult", new Object[] {null, futures}, new Object[] {futures});
    }

    private Object listOffsets(Map<?, ?> specs) {
        Map<Object, Object> futures = new HashMap<>();
        specs.forEach((partition, spec) ->
                futures.put(partition, future(() -> offset(Library.place(partition), spec))));
        return kafka.make(ADMIN + "ListOffsetsResult", futures);
    }

    private Object offset(Place place, Object spec) {
        requireTopic(place.topic());
        awaitLeaders(List.of(place), timeoutIn(new Object[0]), "the offsets could be listed");
        String kind = spec.getClass().getSimpleName();
        long offset;
        long time = -1;
        synchronized (services) {
            switch (kind) {
                case "EarliestSpec" -> offset = 0;
                case "LatestSpec" -> offset = partition(place).log.size();
                case "TimestampSpec" -> {
                    offset = offsetAt(place, Library.<Long>field(spec, spec.getClass(), "timestamp"));
                    time = offset < 0
                            ? time
                            : partition(place).log.get((int) offset).timestamp();
                }
                default -> throw notModelled(".listOffsets with " + kind);
            }
        }
        return kafka.make(ADMIN + "ListOffsetsResult$ListOffsetsResultInfo", offset, time, Optional.of(0));
    }

    /** Since Kafka 3.3 it takes several groups, each with the partitions that it is asked about. */
    private Object groupOffsets(Object groups) {
        String type = ADMIN + "ListConsumerGroupOffsetsResult";
        if (groups instanceof String group) {
            return kafka.make(type, future(() -> commits(group, null)));
        }
        Map<Object, Object> futures = new HashMap<>();
        Wire.<Map<String, Object>>as(groups)
                .forEach((group, spec) -> futures.put(
                        kafka.callStatic(ADMIN + "internals.CoordinatorKey", "byGroupId", group),
                        future(() -> commits(group, Library.call(spec, "topicPartitions")))));
        return kafka.make(type, futures);
    }

    private Object commits(String group, Collection<?> wanted) {
        Map<Object, Object> offsets = new HashMap<>();
        if (wanted != null) {
            wanted.forEach(partition -> offsets.put(partition, committed(Library.place(partition), group)));
            return offsets;
        }
        for (String topic : topicNames()) {
            for (int number = 0; number < partitionCount(topic, false); number++) {
                Place place = new Place(topic, number);
                offsets.computeIfAbsent(kafka.topicPartition(place), unseen -> committed(place, group));
            }
        }
        return offsets;
    }
}
