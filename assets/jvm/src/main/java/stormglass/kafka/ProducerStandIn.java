package stormglass.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import stormglass.services.Broker;
import stormglass.services.Group.Place;
import stormglass.services.Services;

/** A {@code KafkaProducer}. The caller serializes a record and picks its partition, and a {@link Sender} does the rest. */
final class ProducerStandIn extends ClientStandIn {
    /** About what a batch of one record needs besides its key and value. */
    private static final int OVERHEAD_BYTES = 87;

    private final Object keys;
    private final Object values;
    /** The user's own, or null. */
    private final Object partitioner;

    private final Sender sender;
    /** By topic, the number of its partitions. The first send to a topic must wait for that. */
    private final Map<String, Integer> metadata = new ConcurrentHashMap<>();
    /** By topic, where records without a key go, and how many bytes have gone there. */
    private final Map<String, int[]> sticky = new ConcurrentHashMap<>();

    private volatile boolean isClosed;

    ProducerStandIn(Class<?> client, Library kafka, Object config, Object[] arguments) {
        super(client, kafka, config);
        keys = converter(arguments, 1, "serializer", "common.serialization.Serializer");
        values = converter(arguments, 2, "serializer", "common.serialization.Serializer");
        boolean isOwn = setting("partitioner.class") instanceof Class<?> type
                && !type.getName().endsWith(".DefaultPartitioner");
        partitioner = isOwn
                ? Library.call(
                        config,
                        "getConfiguredInstance",
                        "partitioner.class",
                        kafka.type("clients.producer.Partitioner"))
                : null;
        sender = new Sender(this, "kafka-producer-network-thread | " + clientId("producer"));
    }

    @Override
    public Object invoke(String method, Object[] arguments) {
        switch (method) {
            case "send" -> {
                return send(arguments[0], arguments.length > 1 ? arguments[1] : null);
            }
            case "partitionsFor" -> {
                return partitionInfos((String) arguments[0], awaitMetadata((String) arguments[0], null));
            }
            case "metrics" -> {
                return Map.of();
            }
            case "flush" -> sender.flush(Services.FOREVER);
            case "close" -> close(arguments);
            default -> throw notModelled("." + method);
        }
        return null;
    }

    private void close(Object[] arguments) {
        if (isClosed) {
            return;
        }
        isClosed = true;
        long timeout = arguments.length == 2
                ? ((TimeUnit) arguments[1]).toNanos((Long) arguments[0])
                : arguments.length == 1 ? TimeUnit.NANOSECONDS.convert((Duration) arguments[0]) : Services.FOREVER;
        sender.close(timeout);
        Library.call(keys, "close");
        Library.call(values, "close");
    }

    private int awaitMetadata(String topic, Integer partition) {
        long timeout = nanosOf("max.block.ms", 60_000);
        Integer count = metadata.get(topic);
        if (count == null || partition != null && partition >= count) {
            count = partitionCount(topic, true);
            Place needed = new Place(topic, partition == null ? 0 : partition);
            awaitLeaders(List.of(needed), timeout, "partition " + needed + " was present in metadata");
            metadata.put(topic, count);
        }
        return count;
    }

    /** As in Kafka, what the broker could refuse fails the future, and any other mistake throws. */
    private Object send(Object record, Object callback) {
        if (isClosed) {
            throw new IllegalStateException("Cannot perform operation after producer has been closed");
        } else if (setting("transactional.id") != null) {
            throw notModelled(".send with a transactional.id");
        }
        String topic = Library.call(record, "topic");
        Integer given = Library.call(record, "partition");
        CompletableFuture<Object> result = new CompletableFuture<>();
        try {
            int count = awaitMetadata(topic, given);
            Broker.Message message = message(topic, record);
            int size = OVERHEAD_BYTES + Math.max(0, sizeOf(message.key())) + Math.max(0, sizeOf(message.value()));
            if (size > this.<Integer>setting("max.request.size")) {
                throw kafka.error(
                        "RecordTooLargeException",
                        "The message is " + size + " bytes when serialized which is larger than "
                                + setting("max.request.size")
                                + ", which is the value of the max.request.size configuration.");
            }
            Place place = new Place(topic, given != null ? given : partitionOf(topic, count, record, message, size));
            sender.add(new Sender.Pending(place, message, size, services.clock(), callback, result));
        } catch (RuntimeException error) {
            if (!kafka.type("common.errors.ApiException").isInstance(error)) {
                throw error;
            }
            if (callback != null) {
                Library.call(
                        callback,
                        "onCompletion",
                        metadataOf(new Place(topic, given == null ? -1 : given), -1, null),
                        error);
            }
            result.completeExceptionally(error);
        }
        return result;
    }

    private Broker.Message message(String topic, Object record) {
        Object headers = Library.has(record, "headers") ? Library.call(record, "headers") : null;
        byte[] key = serialize(keys, "key", topic, headers, record);
        byte[] value = serialize(values, "value", topic, headers, record);
        List<Broker.Header> copies = new ArrayList<>();
        for (Object header : headers == null ? List.of() : (Iterable<?>) headers) {
            byte[] bytes = Library.call(header, "value");
            copies.add(new Broker.Header(Library.call(header, "key"), bytes == null ? null : bytes.clone()));
        }
        Long timestamp = Library.call(record, "timestamp");
        return new Broker.Message(
                key, value, timestamp != null ? timestamp : services.dateOf(services.clock()), List.copyOf(copies));
    }

    private byte[] serialize(Object serializer, String part, String topic, Object headers, Object record) {
        Object data = Library.call(record, part);
        try {
            byte[] bytes = Library.has(serializer, "serialize", topic, headers, data)
                    ? Library.call(serializer, "serialize", topic, headers, data)
                    : Library.call(serializer, "serialize", topic, data);
            return bytes == null ? null : bytes.clone();
        } catch (ClassCastException wrongType) {
            String message = "Can't convert " + part + " of class "
                    + (data == null ? null : data.getClass().getName()) + " to class "
                    + serializer.getClass().getName() + " specified in " + part + ".serializer";
            throw kafka.error("SerializationException", message, wrongType);
        }
    }

    private int partitionOf(String topic, int count, Object record, Broker.Message message, int size) {
        if (partitioner != null) {
            Object cluster = kafka.make(
                    "common.Cluster", "stormglass", List.of(node()), partitionInfos(topic, count), Set.of(), Set.of());
            int chosen = Library.call(
                    partitioner,
                    "partition",
                    topic,
                    Library.call(record, "key"),
                    message.key(),
                    Library.call(record, "value"),
                    message.value(),
                    cluster);
            if (chosen < 0) {
                throw new IllegalArgumentException("The partitioner generated an invalid partition number: " + chosen);
            }
            return chosen;
        } else if (message.key() != null && !Boolean.TRUE.equals(setting("partitioner.ignore.keys"))) {
            return (kafka.<Integer>callStatic("common.utils.Utils", "murmur2", message.key()) & 0x7fffffff) % count;
        }
        int[] current = sticky.get(topic);
        if (current == null || current[1] >= this.<Integer>setting("batch.size")) {
            current = new int[] {ThreadLocalRandom.current().nextInt(count), 0};
            sticky.put(topic, current);
        }
        current[1] += size - OVERHEAD_BYTES + Long.BYTES;
        return current[0];
    }

    private static int sizeOf(byte[] bytes) {
        return bytes == null ? -1 : bytes.length;
    }

    /** Kafka's {@code RecordMetadata}. Without a message, it is that of a failure. */
    Object metadataOf(Place place, long offset, Broker.Message message) {
        Object partition = kafka.topicPartition(place);
        long time = message == null ? -1 : message.timestamp();
        int keySize = message == null ? -1 : sizeOf(message.key());
        int valueSize = message == null ? -1 : sizeOf(message.value());
        return kafka.makeFirst(
                "clients.producer.RecordMetadata",
                new Object[] {partition, offset, 0, time, keySize, valueSize},
                new Object[] {partition, offset, 0L, time, -1L, keySize, valueSize});
    }
}
