package stormglass.kafka;

import java.util.ArrayList;
import java.util.Collection;
import java.util.ConcurrentModificationException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.regex.Pattern;
import stormglass.jdk.Hooks;
import stormglass.services.Group.Place;
import stormglass.services.Services;
import stormglass.threads.SimulatedThread;
import stormglass.values.Out;
import stormglass.values.Wire;

/** A {@code KafkaConsumer}. A call takes no time unless it has something to wait for. */
public final class ConsumerStandIn extends ClientStandIn implements Services.Source {
    private static final Set<String> NEED_A_GROUP = Set.of("subscribe", "commitSync", "commitAsync", "committed");

    /** Null if it has none. */
    final String group = setting("group.id");
    /** The {@code maxUncommittedOffsets} of the {@code KafkaSpout} that it serves, or -1. */
    final long uncommittedLimit =
            StockSpout.limitOf(((Services.Owner) SimulatedThread.current().listener()).codeOf(task));

    final Assignment assignment = new Assignment(this, setting("auto.offset.reset"));
    /** Null unless it has subscribed. */
    Subscription subscription;

    private final Commits commits = new Commits(this);
    private final Deliverer deliverer;
    private final boolean mayCreateTopics = !Boolean.FALSE.equals(setting("allow.auto.create.topics"));
    private final AtomicReference<Thread> user = new AtomicReference<>();
    private final Services.Client registration = new Services.Client(task, this);
    private volatile boolean isWoken;
    private boolean isClosed;
    /** Until a poll has come back empty, its spout may hold records that it has yet to emit. */
    private boolean mayHoldRecords;

    private boolean isUnused = true;

    ConsumerStandIn(Class<?> client, Library kafka, Object config, Object[] arguments) {
        super(client, kafka, config);
        deliverer = new Deliverer(this, arguments);
        synchronized (services) {
            services.clients.add(registration);
        }
    }

    String groupName() {
        return group == null ? "" : group;
    }

    @Override
    public Object invoke(String method, Object[] arguments) {
        if (method.equals("wakeup")) {
            synchronized (services) {
                isWoken = true;
                services.changed();
            }
            return null;
        } else if (method.equals("metrics")) {
            return Map.of();
        }
        Thread self = Hooks.currentThread();
        Thread earlier = user.compareAndExchange(null, self);
        if (earlier != null && earlier != self) {
            throw new ConcurrentModificationException("KafkaConsumer is not safe for multi-threaded access.");
        }
        try {
            if (isClosed && !method.equals("close")) {
                throw new IllegalStateException("This consumer has already been closed.");
            } else if (group == null && NEED_A_GROUP.contains(method)) {
                throw kafka.error("InvalidGroupIdException", "KafkaConsumer." + method + " needs a group.id");
            }
            return serve(method, arguments);
        } finally {
            synchronized (services) {
                isUnused = false;
                assignment.report();
            }
            user.set(earlier);
        }
    }

    private Object serve(String method, Object[] arguments) {
        Object first = arguments.length == 0 ? null : arguments[0];
        switch (method) {
            case "assign" -> assign(Library.places(first));
            case "subscribe" -> subscribe(first, arguments.length > 1 ? arguments[1] : null);
            case "unsubscribe" -> unsubscribe();
            case "commitSync" -> commits.sync(arguments);
            case "commitAsync" -> commits.async(arguments);
            case "seek" ->
                seek(Library.place(first), arguments[1] instanceof Long it ? it : Library.call(arguments[1], "offset"));
            case "seekToBeginning" -> change(first, true, cursor -> cursor.startAt(Assignment.Start.EARLIEST));
            case "seekToEnd" -> change(first, true, cursor -> cursor.startAt(Assignment.Start.LATEST));
            case "pause", "resume" -> change(first, false, cursor -> cursor.isPaused = method.equals("pause"));
            case "close" -> close();
            default -> {
                return answer(method, first, timeoutIn(arguments));
            }
        }
        return null;
    }

    private Object answer(String method, Object first, long timeout) {
        return switch (method) {
            case "poll" -> poll(first instanceof Long millis ? TimeUnit.MILLISECONDS.toNanos(millis) : timeout);
            case "assignment" -> kafka.topicPartitions(assignment.places());
            case "subscription" -> subscription == null ? Set.of() : subscription.topics();
            case "paused" ->
                kafka.topicPartitions(assignment.places().stream()
                        .filter(it -> assignment.cursor(it).isPaused)
                        .toList());
            case "position" -> position(Library.place(first), timeout);
            case "committed" -> committed(first, timeout);
            case "partitionsFor" -> partitionInfos((String) first, partitionCount((String) first, mayCreateTopics));
            case "listTopics" -> listTopics();
            case "beginningOffsets" -> offsets(first, timeout, place -> 0L);
            case "endOffsets" ->
                offsets(first, timeout, place -> (long) partition(place).log.size());
            case "offsetsForTimes" ->
                offsets(((Map<?, ?>) first).keySet(), timeout, place -> offsetAndTime(place, (Map<?, ?>) first));
            case "currentLag" -> currentLag(Library.place(first));
            default -> throw notModelled("." + method);
        };
    }

    private void assign(List<Place> places) {
        if (places.isEmpty()) {
            unsubscribe();
            return;
        } else if (subscription != null) {
            throw mixedModes();
        }
        places.forEach(place -> partitionCount(place.topic(), mayCreateTopics));
        synchronized (services) {
            assignment.replace(places);
        }
    }

    private void subscribe(Object topics, Object listener) {
        if (topics instanceof Collection<?> names && names.isEmpty()) {
            unsubscribe();
            return;
        } else if (subscription == null && !assignment.places().isEmpty()) {
            throw mixedModes();
        } else if (!(topics instanceof Collection || topics instanceof Pattern)) {
            throw notModelled(".subscribe with "
                    + (topics == null ? null : topics.getClass().getSimpleName()));
        }
        Subscription joined = subscription != null ? subscription : new Subscription(this);
        if (topics instanceof Pattern pattern) {
            joined.set(null, pattern.asMatchPredicate(), listener);
        } else {
            Set<String> names = new TreeSet<>(Wire.<Collection<String>>as(topics));
            names.forEach(name -> partitionCount(name, mayCreateTopics));
            joined.set(names, names::contains, listener);
        }
        subscription = joined;
    }

    private static RuntimeException mixedModes() {
        return new IllegalStateException("Subscription to topics, partitions and pattern are mutually exclusive");
    }

    private void unsubscribe() {
        if (subscription != null) {
            subscription.leave();
        }
        synchronized (services) {
            subscription = null;
            assignment.replace(List.of());
        }
    }

    private void close() {
        if (!isClosed) {
            isWoken = false;
            autoCommit();
            commits.runCallbacks();
            unsubscribe();
            isClosed = true;
            synchronized (services) {
                services.clients.remove(registration);
            }
            deliverer.close();
        }
    }

    void autoCommit() {
        commits.automatically();
    }

    private Object poll(long timeout) {
        if (timeout < 0) {
            throw new IllegalArgumentException("Invalid negative timeout " + timeout / MILLI);
        } else if (subscription == null && assignment.places().isEmpty()) {
            throw new IllegalStateException("Consumer is not subscribed to any topics or assigned any partitions");
        }
        Subscription member = subscription;
        if (member == null) {
            return pollUntil(services.after(timeout));
        }
        member.setPolling(true);
        try {
            return pollUntil(services.after(timeout));
        } finally {
            // A dead worker's threads unwind through here, long after its session has been timed.
            Hooks.throwIfDead();
            member.setPolling(false);
        }
    }

    private Object pollUntil(long deadline) {
        while (true) {
            throwIfWoken();
            commits.runCallbacks();
            if (subscription != null) {
                subscription.coordinate();
            }
            if (services.clock() >= commits.nextAutomatic()) {
                autoCommit();
            }
            List<Assignment.Fetched> fetched;
            synchronized (services) {
                fetched = assignment.fetch(setting("max.poll.records"));
                mayHoldRecords = !fetched.isEmpty() || mayHoldRecords && services.clock() < deadline;
                assignment.report();
            }
            if (!fetched.isEmpty() || services.clock() >= deadline) {
                return deliverer.deliver(fetched);
            }
            services.await(
                    () -> isWoken || assignment.canFetch() || subscription != null && subscription.hasNews(),
                    () -> Math.min(
                            assignment.nextChange(),
                            subscription == null ? Services.FOREVER : subscription.nextChange()),
                    Math.min(deadline, commits.nextAutomatic()));
        }
    }

    private void throwIfWoken() {
        if (isWoken) {
            isWoken = false;
            throw kafka.error("WakeupException");
        }
        throwIfInterrupted();
    }

    @Override
    void await(BooleanSupplier isReady, long timeout, String what) {
        super.await(() -> isWoken || isReady.getAsBoolean(), timeout, what);
        throwIfWoken();
    }

    private void seek(Place place, long offset) {
        if (offset < 0) {
            throw new IllegalArgumentException("seek offset must not be a negative number");
        }
        synchronized (services) {
            assignment.cursor(place).position = offset;
        }
    }

    private void change(Object partitions, boolean isEmptyAll, java.util.function.Consumer<Assignment.Cursor> change) {
        List<Place> places = Library.places(partitions);
        synchronized (services) {
            (places.isEmpty() && isEmptyAll ? assignment.places() : places)
                    .forEach(it -> change.accept(assignment.cursor(it)));
        }
    }

    private long position(Place place, long timeout) {
        Assignment.Cursor cursor = assignment.cursor(place);
        if (!cursor.hasPosition()) {
            awaitLeaders(List.of(place), timeout, "the position for partition " + place + " could be determined");
            synchronized (services) {
                assignment.resolve();
            }
        }
        return cursor.position;
    }

    /** For one partition, or for a set of them. */
    private Object committed(Object partitions, long timeout) {
        List<Place> places = Library.places(partitions instanceof Set ? partitions : List.of(partitions));
        await(
                () -> places.stream().noneMatch(it -> broker.isDown(it.topic())),
                timeout,
                "the last committed offset could be determined");
        Map<Object, Object> offsets = new HashMap<>();
        places.forEach(place -> offsets.put(kafka.topicPartition(place), committed(place, group)));
        return partitions instanceof Set ? offsets : offsets.get(partitions);
    }

    private Map<String, Object> listTopics() {
        Map<String, Object> topics = new HashMap<>();
        topicNames().forEach(name -> topics.put(name, partitionInfos(name, partitionCount(name, false))));
        return topics;
    }

    private Map<Object, Object> offsets(Object partitions, long timeout, Function<Place, Object> offset) {
        List<Place> places = Library.places(partitions);
        places.forEach(place -> partitionCount(place.topic(), mayCreateTopics));
        awaitLeaders(places, timeout, "the offsets could be listed");
        Map<Object, Object> offsets = new HashMap<>();
        places.forEach(place -> offsets.put(kafka.topicPartition(place), offset.apply(place)));
        return offsets;
    }

    private Object offsetAndTime(Place place, Map<?, ?> times) {
        long time = (Long) times.get(kafka.topicPartition(place));
        int offset;
        synchronized (services) {
            offset = offsetAt(place, time);
            time = offset < 0 ? time : partition(place).log.get(offset).timestamp();
        }
        return offset < 0 ? null : kafka.make("clients.consumer.OffsetAndTimestamp", (long) offset, time);
    }

    private OptionalLong currentLag(Place place) {
        synchronized (services) {
            Assignment.Cursor cursor = assignment.cursor(place);
            return cursor.hasPosition() && isAvailable(place)
                    ? OptionalLong.of(partition(place).log.size() - cursor.position)
                    : OptionalLong.empty();
        }
    }

    // What the host asks, with the services' monitor.

    @Override
    public boolean isOpen() {
        return isUnused
                || mayHoldRecords
                || assignment.hasUnread()
                || assignment.hasUncommitted()
                || subscription != null && !subscription.isSettled();
    }

    @Override
    public long nextInput() {
        return assignment.nextChange();
    }

    @Override
    public void taskDied() {
        if (subscription != null) {
            subscription.died();
        }
    }

    /** Which of its records an emit stands for, as an event for the engine; or null if that cannot be told. */
    public Out describeEmit(Object messageId, List<Object> values) {
        Object record = StockSpout.isMessageId(messageId) ? messageId : null;
        if (record == null) {
            List<Object> objects = new ArrayList<>(values);
            objects.add(messageId);
            record = deliverer.recordAmong(objects);
        }
        Place place = record == null ? null : Library.place(record);
        return place == null || !assignment.places().contains(place)
                ? null
                : new Out()
                        .tag('V')
                        .tag('e')
                        .text(place.topic())
                        .integer(place.partition())
                        .text(groupName())
                        .wide(Library.<Long>call(record, "offset"));
    }
}
