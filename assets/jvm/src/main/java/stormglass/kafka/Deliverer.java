package stormglass.kafka;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import stormglass.services.Broker.Message;
import stormglass.services.Group.Place;

/** Turns what a consumer has fetched into Kafka's {@code ConsumerRecords}, and knows those again in an emit. */
final class Deliverer {
    private final ConsumerStandIn consumer;
    private final Library kafka;
    private final Object keys;
    private final Object values;
    /** What the last poll that had records returned, by partition. */
    private Map<Object, List<Object>> last = Map.of();
    /** Those records, by themselves and by their values. It is made when it is first needed. */
    private Map<Object, Object> byObject;

    Deliverer(ConsumerStandIn consumer, Object[] arguments) {
        this.consumer = consumer;
        kafka = consumer.kafka;
        keys = consumer.converter(arguments, 1, "deserializer", "common.serialization.Deserializer");
        values = consumer.converter(arguments, 2, "deserializer", "common.serialization.Deserializer");
    }

    /** A record that cannot be read stays next, and throws once no records come before it. */
    Object deliver(List<Assignment.Fetched> fetched) {
        Map<Object, List<Object>> records = new LinkedHashMap<>();
        for (Assignment.Fetched each : fetched) {
            List<Object> read = new ArrayList<>();
            try {
                for (Message message : each.messages()) {
                    read.add(record(each.place(), each.offset() + read.size(), message));
                }
            } catch (RuntimeException unreadable) {
                if (read.isEmpty() && records.isEmpty()) {
                    throw refusal(each.place(), each.offset(), unreadable);
                }
            }
            if (!read.isEmpty()) {
                records.put(kafka.topicPartition(each.place()), read);
                synchronized (consumer.services) {
                    Assignment.Cursor cursor = consumer.assignment.cursor(each.place());
                    cursor.position = each.offset() + read.size();
                    cursor.delivered = Math.max(cursor.delivered, cursor.position);
                }
            }
        }
        if (!records.isEmpty()) {
            synchronized (consumer.services) {
                last = records;
                byObject = null;
            }
        }
        return kafka.make("clients.consumer.ConsumerRecords", records);
    }

    private RuntimeException refusal(Place place, long offset, RuntimeException cause) {
        String message = "Error deserializing key/value for partition " + place + " at offset " + offset
                + ". If needed, please seek past the record to continue consumption.";
        return kafka.type("common.errors.RecordDeserializationException") == null
                ? kafka.error("SerializationException", message, cause)
                : kafka.error("RecordDeserializationException", kafka.topicPartition(place), offset, message, cause);
    }

    private Object record(Place place, long offset, Message message) {
        String type = "common.header.internals.RecordHeaders";
        Object headers = kafka.type(type) == null ? null : kafka.make(type);
        message.headers().forEach(header -> Library.call(headers, "add", header.key(), copy(header.value())));
        String topic = place.topic();
        Object key = deserialize(keys, topic, headers, message.key());
        Object value = deserialize(values, topic, headers, message.value());
        Object kind = kafka.constant("common.record.TimestampType", "CREATE_TIME");
        int keySize = message.key() == null ? -1 : message.key().length;
        int valueSize = message.value() == null ? -1 : message.value().length;
        int partition = place.partition();
        long time = message.timestamp();
        // Kafka 3 dropped the checksum, and 0.11 added headers.
        return kafka.makeFirst(
                "clients.consumer.ConsumerRecord",
                new Object[] {
                    topic, partition, offset, time, kind, keySize, valueSize, key, value, headers, Optional.of(0)
                },
                new Object[] {topic, partition, offset, time, kind, -1L, keySize, valueSize, key, value, headers},
                new Object[] {topic, partition, offset, time, kind, -1L, keySize, valueSize, key, value});
    }

    private static Object deserialize(Object deserializer, String topic, Object headers, byte[] bytes) {
        if (bytes == null) {
            return null;
        }
        return Library.has(deserializer, "deserialize", topic, headers, bytes)
                ? Library.call(deserializer, "deserialize", topic, headers, copy(bytes))
                : Library.call(deserializer, "deserialize", topic, copy(bytes));
    }

    private static byte[] copy(byte[] bytes) {
        return bytes == null ? null : bytes.clone();
    }

    /** The record of the last poll that is among these objects, or whose value is. The caller holds the monitor. */
    Object recordAmong(List<Object> objects) {
        if (byObject == null) {
            byObject = new IdentityHashMap<>();
            last.values()
                    .forEach(records -> records.forEach(record -> {
                        byObject.put(record, record);
                        // Small numbers and constants may be one object for several records.
                        byObject.merge(Library.call(record, "value"), record, (one, other) -> this);
                    }));
        }
        return objects.stream()
                .filter(it -> it != null && !(it instanceof Number || it instanceof Boolean || it instanceof Enum))
                .map(byObject::get)
                .filter(record -> record != null && record != this)
                .findFirst()
                .orElse(null);
    }

    void close() {
        Library.call(keys, "close");
        Library.call(values, "close");
    }
}
