package stormglass.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import stormglass.jdk.Hooks;
import stormglass.services.Broker;
import stormglass.services.Group.Place;
import stormglass.services.Services;
import stormglass.threads.SimulatedThread;

/** What the three clients share. Kafka's own classes read their settings, and so check them as ever. */
public abstract class ClientStandIn {
    static final long MILLI = Services.MILLI;

    final Services services = Services.current();
    final Broker broker = services.broker;
    /** The task that constructed it. */
    final int task = SimulatedThread.current().owner;

    final Library kafka;
    /** Kafka's {@code AbstractConfig}. */
    final Object config;

    private final String className;
    private final Map<String, Object> settings;

    ClientStandIn(Class<?> client, Library kafka, Object config) {
        this.kafka = kafka;
        this.config = config;
        className = client.getSimpleName();
        settings = new HashMap<>(Library.<Map<String, Object>>call(config, "values"));
        if (this.<List<?>>setting("bootstrap.servers").isEmpty()) {
            throw kafka.error(
                    "common.KafkaException",
                    "Failed to construct " + className,
                    kafka.error(
                            "common.config.ConfigException",
                            "No resolvable bootstrap urls given in bootstrap.servers"));
        } else if (setting("interceptor.classes") instanceof List<?> interceptors && !interceptors.isEmpty()) {
            throw notModelled("'s interceptor.classes");
        }
    }

    /** What the rewritten client's constructor calls. */
    public static ClientStandIn of(Class<?> client, Object[] arguments) {
        Library kafka = new Library(client);
        return switch (client.getSimpleName()) {
            case "KafkaConsumer" ->
                new ConsumerStandIn(
                        client,
                        kafka,
                        config(kafka, "clients.consumer.ConsumerConfig", "deserializer", arguments),
                        arguments);
            case "KafkaProducer" ->
                new ProducerStandIn(
                        client,
                        kafka,
                        config(kafka, "clients.producer.ProducerConfig", "serializer", arguments),
                        arguments);
            default -> new AdminStandIn(client, kafka, arguments[0]);
        };
    }

    /** What each of its public methods calls. */
    public abstract Object invoke(String method, Object[] arguments);

    /** The arguments are the settings, and perhaps the objects that convert keys and values. */
    private static Object config(Library kafka, String type, String role, Object[] arguments) {
        Map<Object, Object> given = new HashMap<>((Map<?, ?>) arguments[0]);
        for (int index = 1; index < arguments.length; index++) {
            if (arguments[index] != null) {
                given.put((index == 1 ? "key." : "value.") + role, arguments[index].getClass());
            }
        }
        return kafka.make(type, given);
    }

    /** The serializer or deserializer of keys (1) or of values (2). */
    Object converter(Object[] arguments, int position, String role, String type) {
        if (position < arguments.length && arguments[position] != null) {
            return arguments[position];
        }
        String key = (position == 1 ? "key." : "value.") + role;
        Object made = Library.call(config, "getConfiguredInstance", key, kafka.type(type));
        Library.call(made, "configure", Library.call(config, "originals"), position == 1);
        return made;
    }

    /** Null if it is unset, or unknown to this version. */
    @SuppressWarnings("unchecked")
    final <T> T setting(String key) {
        return (T) settings.get(key);
    }

    final long nanosOf(String key, long usualMillis) {
        return TimeUnit.MILLISECONDS.toNanos(setting(key) instanceof Number millis ? millis.longValue() : usualMillis);
    }

    /** The timeout among a call's arguments, or else the usual one. */
    long timeoutIn(Object[] arguments) {
        return arguments.length > 0 && arguments[arguments.length - 1] instanceof Duration span
                ? TimeUnit.NANOSECONDS.convert(span)
                : nanosOf("default.api.timeout.ms", 60_000);
    }

    /** Its {@code client.id}, or else a number within its worker. */
    final String clientId(String kind) {
        String given = setting("client.id");
        return given != null && !given.isEmpty()
                ? given
                : kind + "-" + (((AtomicInteger) Hooks.own(null, "kafka." + kind)).incrementAndGet());
    }

    final UnsupportedOperationException notModelled(String member) {
        return new UnsupportedOperationException(className + member + " is not modelled by stormglass's simulated"
                + " broker: avoid it, override the component, or remove the `kafka` key to use a real broker");
    }

    /** Waits for something that the end of an outage may bring, and throws as Kafka does if it does not come. */
    void await(BooleanSupplier isReady, long timeout, String what) {
        if (!services.await(isReady, broker::nextRecovery, services.after(timeout))) {
            throwIfInterrupted();
            throw kafka.error("TimeoutException", "Timeout of " + timeout / MILLI + "ms expired before " + what);
        }
    }

    /** Waits until all of these exist and have a leader. */
    final void awaitLeaders(Collection<Place> places, long timeout, String what) {
        await(() -> places.stream().allMatch(this::isAvailable), timeout, what);
    }

    final boolean isAvailable(Place place) {
        return partition(place) != null && !broker.isDown(place.topic());
    }

    final Broker.Partition partition(Place place) {
        return broker.partition(place.topic(), place.partition());
    }

    final void throwIfInterrupted() {
        if (Thread.interrupted()) {
            throw kafka.error("InterruptException", new InterruptedException());
        }
    }

    /** The number of a topic's partitions, which is 0 if there is no such topic. */
    final int partitionCount(String topic, boolean mayCreate) {
        if (!topic.matches("[\\w.-]{1,249}")) {
            throw kafka.error("InvalidTopicException", "Topic '" + topic + "' is invalid");
        }
        synchronized (services) {
            Broker.Topic known = mayCreate ? broker.topicOnDemand(topic) : broker.topics.get(topic);
            return known == null ? 0 : known.partitions.size();
        }
    }

    final List<String> topicNames() {
        synchronized (services) {
            return List.copyOf(broker.topics.keySet());
        }
    }

    /** The one broker. Its name is never looked up. */
    final Object node() {
        return kafka.make("common.Node", 0, "kafka.invalid", 9092);
    }

    /** Kafka's {@code PartitionInfo} for each. */
    final List<Object> partitionInfos(String topic, int count) {
        Object nodes = java.lang.reflect.Array.newInstance(kafka.type("common.Node"), 1);
        java.lang.reflect.Array.set(nodes, 0, node());
        List<Object> infos = new ArrayList<>();
        for (int partition = 0; partition < count; partition++) {
            infos.add(kafka.make("common.PartitionInfo", topic, partition, node(), nodes, nodes));
        }
        return infos;
    }

    /** The first offset whose record is at least so late, or -1. The caller holds the monitor. */
    final int offsetAt(Place place, long timestamp) {
        List<Broker.Message> log = partition(place).log;
        for (int offset = 0; offset < log.size(); offset++) {
            if (log.get(offset).timestamp() >= timestamp) {
                return offset;
            }
        }
        return -1;
    }

    /** Kafka's {@code OffsetAndMetadata}, or null. */
    final Object committed(Place place, String group) {
        Broker.Commit commit;
        synchronized (services) {
            commit = partition(place) == null ? null : partition(place).commits.get(group);
        }
        return commit == null
                ? null
                : kafka.make("clients.consumer.OffsetAndMetadata", commit.offset(), commit.metadata());
    }
}
